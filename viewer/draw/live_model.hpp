#pragma once

#include <string>

#include "host/exchange/pixel_scale.hpp"
#include "host/ink/reader.hpp"
#include "viewer/draw/subject.hpp"
#include "viewer/network/network_view.hpp"

namespace digitlab::viewer {

// A model of the Draw tab: what it reads, and the view of it at work.
class LiveModel {
 public:
  LiveModel(App& app, const std::filesystem::path& file, PixelScale scale);

  void read(const InkImage& ink, const Subject& subject);

  // Runs one of the digits in the view. It does nothing unless the reading, the digit or the
  // switched-off neurons have changed.
  void focus_on(int digit);

  const std::filesystem::path& file() const { return file_; }
  std::string name() const { return file_.stem().string(); }
  const Model& model() const { return reader_.model(); }
  bool reads_pictures() const { return reads_pictures_; }
  NetworkView& view() { return view_; }
  const NetworkView& view() const { return view_; }

  // With the switched-off neurons off, and with none.
  const Reading& reading() const { return reading_; }
  const Reading& intact_reading() const { return intact_; }

  // The digit in the view; null if nothing has been read.
  const DigitReading* focused() const;

 private:
  Samples input_of(int digit) const;

  std::filesystem::path file_;
  Reader reader_;  // in fp32 like the view, or the two could disagree on a close call
  bool reads_pictures_;
  NetworkView view_;
  std::optional<Samples> features_;  // what was read, if it was no picture
  Reading intact_;
  Reading reading_;
  std::optional<int> focus_;
  std::vector<Lesion> lesions_;  // those of `reading_`
};

}  // namespace digitlab::viewer
