#pragma once

#include <memory>
#include <vector>

#include "host/insight/dissection.hpp"
#include "viewer/network/inspector.hpp"
#include "viewer/network/navigation.hpp"
#include "viewer/network/neuron_card.hpp"
#include "viewer/shell/tab.hpp"

namespace digitlab::viewer {

class Painter;

// A card that shows every neuron of one model at work on one sample, and lets the user probe them.
// Feed it through dissection(): set_sample() and set_values() are cheap enough for every frame.
// A model with another network needs a new view.
class NetworkView {
 public:
  NetworkView(App& app, Model model);

  Dissection& dissection() { return dissection_; }
  const Dissection& dissection() const { return dissection_; }
  TestSamples& test_samples() { return test_samples_; }

  // Draws the card, and tells the status bar of it.
  void show(Rect area);

  // Such as "gradients for 3, 2 switched off"; empty if the user has changed nothing.
  std::string summary() const;

  static std::vector<Shortcut> shortcuts();

 private:
  // All that the layout and the painter's contents depend on.
  struct Painted {
    ImVec2 size;
    bool every_layer = false;
    bool gradients = false;
    bool connections = false;
    int revision = -1;

    bool operator==(const Painted&) const = default;
  };

  void refresh(ImVec2 size);
  Camera show_picture(Rect area);
  void follow_clicks(std::optional<Neuron> pointed);

  App& app_;
  Dissection dissection_;
  std::shared_ptr<Painter> painter_;  // a frame that is yet to be rendered watches it
  Painted painted_;
  Layout layout_;
  Navigation navigation_;
  NeuronCard card_;
  TestSamples test_samples_;
  Inspector inspector_;
};

}  // namespace digitlab::viewer
