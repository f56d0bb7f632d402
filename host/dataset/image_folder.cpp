#include "host/dataset/image_folder.hpp"

#include <algorithm>
#include <exception>

#include "host/dataset/download.hpp"
#include "host/dataset/picture_sets.hpp"
#include "host/ink/grouping.hpp"
#include "host/ink/normalize.hpp"
#include "host/ink/picture.hpp"
#include "host/ink/stroke_width.hpp"
#include "host/support/error.hpp"
#include "host/support/listing.hpp"
#include "host/support/words.hpp"

namespace digitlab {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPicturesJudged = 40;
constexpr std::size_t kPicturesBetweenReports = 64;

// As a share of its size. A thick marker stays below it, and most solid shapes do not.
constexpr double kWidestWriting = 0.2;

struct LabelledFiles {
  std::vector<fs::path> paths;
  ClassNames labels;
};

LabelledFiles labelled_files(const fs::path& folder, Reporter& reporter) {
  LabelledFiles files;
  std::size_t others = 0;
  for (const fs::path& path : files_under(folder)) {
    const fs::path inside = path.lexically_relative(folder);
    if (is_picture_file(path) && inside.has_parent_path()) {
      files.paths.push_back(path);
      files.labels.push_back(*inside.begin());
    } else {
      ++others;
    }
  }
  if (files.paths.empty()) {
    throw Error("{} holds neither IDX files nor a subfolder of pictures for each class",
                folder.string());
  }
  if (others > 0) {
    reporter.note(fmt::format("{}: files left out, as they are not pictures in a subfolder: {}",
                              folder.string(), others));
  }
  return files;
}

std::optional<fs::path> split_folder(const fs::path& folder, std::string_view name) {
  for (const fs::path& entry : entries_of(folder)) {
    const std::string found = canonical_name(entry.filename().string());
    if (fs::is_directory(entry) && (found == name || found == fmt::format("{}ing", name))) {
      return entry;
    }
  }
  return std::nullopt;
}

bool shows_handwriting(const std::vector<fs::path>& paths) {
  const std::size_t looks = std::min(paths.size(), kPicturesJudged);
  std::size_t written = 0;
  for (std::size_t look = 0; look < looks; ++look) {
    const InkImage ink = read_picture(paths[look * paths.size() / looks]).ink;
    const Box box = ink_box(ink);
    written +=
        is_normalized(ink) || (!box.empty() && stroke_width_share(ink, box) < kWidestWriting);
  }
  return 10 * written >= 7 * looks;
}

InputBytes input_from(const fs::path& path, Shape shape, bool handwriting) {
  if (!handwriting) return resized_ink(read_picture(path, PictureContent::anything).ink, shape);
  const InkImage ink = read_picture(path).ink;
  return normalized_ink(is_normalized(ink) ? ink : whole_writing(ink), shape);
}

Samples read_samples(const LabelledFiles& files, const Dataset& data, Reporter& reporter) {
  const Shape shape = data.train.shape;
  const std::size_t count = files.paths.size();
  require_room_for(count, shape, files.paths.front().parent_path().parent_path());
  Samples samples{.shape = shape, .labels = class_indices(files.labels, data.classes)};
  for (std::size_t first = 0; first < count; first += kPicturesBetweenReports) {
    if (reporter.stop_requested()) throw Interrupted("stopped while reading pictures");
    const std::size_t end = std::min(first + kPicturesBetweenReports, count);
    samples.bytes.resize(end * shape.size());
    std::vector<std::exception_ptr> failures(end - first);
#pragma omp parallel for schedule(dynamic)
    for (std::size_t i = first; i < end; ++i) {
      try {
        std::ranges::copy(input_from(files.paths[i], shape, data.handwriting),
                          &samples.bytes[i * shape.size()]);
      } catch (...) {
        failures[i - first] = std::current_exception();
      }
    }
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
    reporter.progress("reading pictures", 1.0 * end / count, "");
  }
  return samples;
}

}  // namespace

Dataset read_image_folder(const fs::path& folder, const LoadOptions& options, Reporter& reporter) {
  const std::optional<fs::path> train_folder = split_folder(folder, "train");
  const std::optional<fs::path> test_folder = split_folder(folder, "test");
  const bool split = train_folder && test_folder;
  const LabelledFiles train = labelled_files(split ? *train_folder : folder, reporter);
  const LabelledFiles test = split ? labelled_files(*test_folder, reporter) : LabelledFiles{};
  ClassNames labels = train.labels;
  labels.insert(labels.end(), test.labels.begin(), test.labels.end());

  const std::optional<ExpectedSamples>& expected = options.expected;
  Dataset data{.train = {.shape = expected ? expected->shape : kMnistShape},
               .classes = distinct_classes(labels, folder),
               .handwriting = expected ? expected->handwriting : shows_handwriting(train.paths)};
  if (!expected) {
    reporter.note(fmt::format("{}: {}", folder.string(),
                              data.handwriting
                                  ? "handwriting, so each picture is cropped and centred"
                                  : "not handwriting, so each picture is only resized"));
  }
  if (split) data.test = read_samples(test, data, reporter);
  if (!split || !options.test_only) data.train = read_samples(train, data, reporter);
  return data;
}

}  // namespace digitlab
