#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/studio/set_study.hpp"
#include "viewer/data/chosen_model.hpp"
#include "viewer/data/gallery.hpp"
#include "viewer/shell/task.hpp"

namespace digitlab::viewer {

// A set's samples, and beside them the mistakes that a model makes on it.
class Browser {
 public:
  Browser(App& app, ChosenModel& model) : app_(app), model_(model) {}

  void show(Rect area, const std::string& source);
  void reload() { asked_.reset(); }

  bool busy() const { return loading_.running(); }
  std::string summary() const;

 private:
  struct Request {
    std::string source;
    bool test_split = true;
    std::shared_ptr<const Model> model;

    bool operator==(const Request&) const = default;
  };
  struct Shown {
    SetStudy study;
    Score score;
    std::vector<std::vector<int>> confusion;
    std::vector<int> mistakes;
    SampleFilter filter;  // that `places` have passed
    std::vector<int> places;
  };

  void follow(const Request& request);
  void show_samples(Rect area);
  void show_mistakes_switch(Rect area);
  void show_classes(Rect row, const SetStudy& study);
  void show_mistakes(Rect area);
  void show_gallery(Gallery& gallery, Rect area, const SetStudy& study, std::span<const int> places,
                    bool scrolls);

  App& app_;
  ChosenModel& model_;
  int split_ = 0;
  SampleFilter filter_;
  std::optional<Request> asked_;
  Task<SetStudy> loading_;
  std::optional<Shown> shown_;
  std::string problem_;
  Gallery samples_;
  Gallery mistakes_;
};

}  // namespace digitlab::viewer
