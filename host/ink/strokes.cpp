#include "host/ink/strokes.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <ranges>

#include <nlohmann/json.hpp>
#include <strings.h>

#include "host/support/error.hpp"
#include "host/support/files.hpp"

namespace digitlab {
namespace {

using nlohmann::json;

constexpr std::size_t kLargestFile = std::size_t{1} << 30;
constexpr std::size_t kLongestLine = std::size_t{1} << 23;
constexpr double kLargestCoordinate = 1e15;
constexpr int kFormatVersion = 1;

// Tablets add time or pressure after x and y.
PenPoint parse_point(const json& point) {
  if (!point.is_array() || point.size() < 2 || !point[0].is_number() || !point[1].is_number()) {
    throw Error("a point must be two numbers, [x, y]");
  }
  const PenPoint parsed{point[0], point[1]};
  if (std::max(std::abs(parsed.x), std::abs(parsed.y)) > kLargestCoordinate) {
    throw Error("a coordinate is beyond the limit of {:g}", kLargestCoordinate);
  }
  return parsed;
}

std::string parse_label(const json& label) {
  if (label.is_null()) return {};
  if (label.is_string()) return label;
  if (!label.is_number()) throw Error("\"label\" must be a number or a string");
  return fmt::format("{}", label.get<double>());
}

Drawing parse_drawing(std::string_view line) {
  if (line.size() > kLongestLine) throw Error("it is longer than {} bytes", kLongestLine);
  const json record = json::parse(line, nullptr, false);
  if (!record.is_object()) throw Error("it is not one whole JSON object");
  const auto strokes = record.find("strokes");
  if (strokes == record.end() || !strokes->is_array()) throw Error("it has no list \"strokes\"");

  Drawing drawing;
  if (record.contains("label")) drawing.label = parse_label(record["label"]);
  for (const json& points : *strokes) {
    if (!points.is_array()) throw Error("a stroke must be a list of points");
    Stroke& stroke = drawing.strokes.emplace_back(points.size());
    std::ranges::transform(points, stroke.begin(), parse_point);
  }
  return drawing;
}

std::string labelled_line(json record, const std::string& label) {
  if (!label.empty()) {
    int number = 0;
    std::from_chars(label.data(), label.data() + label.size(), number);
    record["label"] = parse_label(number) == label ? json(number) : json(label);
  }
  return record.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace

bool has_points(std::span<const Stroke> strokes) {
  return !std::ranges::all_of(strokes, &Stroke::empty);
}

Region bounds(std::span<const Stroke> strokes) {
  if (!has_points(strokes)) return {};
  constexpr double kFar = std::numeric_limits<double>::infinity();
  PenPoint low{kFar, kFar};
  PenPoint high{-kFar, -kFar};
  for (const PenPoint& point : strokes | std::views::join) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
  return {low.x, low.y, high.x - low.x, high.y - low.y};
}

std::vector<Stroke> fitted(std::span<const Stroke> strokes, const Region& region) {
  const Region from = bounds(strokes);
  const double shrink = std::max(
      {from.width / region.width, from.height / region.height, std::numeric_limits<double>::min()});
  std::vector<Stroke> result(strokes.begin(), strokes.end());
  for (PenPoint& point : result | std::views::join) {
    point = {region.x + region.width / 2 + (point.x - from.x - from.width / 2) / shrink,
             region.y + region.height / 2 + (point.y - from.y - from.height / 2) / shrink};
  }
  return result;
}

bool is_stroke_file(const std::filesystem::path& path) {
  return strcasecmp(path.extension().c_str(), ".jsonl") == 0;
}

std::vector<Drawing> read_drawings(const std::filesystem::path& path) {
  return parse_drawings(read_file(path, kLargestFile), path);
}

std::vector<Drawing> parse_drawings(std::string_view contents, const std::filesystem::path& path) {
  std::vector<Drawing> drawings;
  int number = 0;
  for (const auto range : contents | std::views::split('\n')) {
    const std::string_view line(range.begin(), range.end());
    ++number;
    if (line.find_first_not_of(" \t\r\xEF\xBB\xBF") == std::string_view::npos) continue;
    try {
      drawings.push_back(parse_drawing(line));
    } catch (const Error& error) {
      throw Error("{}, line {}: {}", path.string(), number, error.what());
    }
    drawings.back().line = number;
  }
  if (drawings.empty()) throw Error("{} holds no drawings", path.string());
  return drawings;
}

std::string drawing_line(const Drawing& drawing) {
  json record{{"version", kFormatVersion}, {"strokes", json::array()}};
  for (const Stroke& stroke : drawing.strokes) {
    json& points = record["strokes"].emplace_back(json::array());
    for (const PenPoint& point : stroke) points.push_back({point.x, point.y});
  }
  return labelled_line(std::move(record), drawing.label);
}

std::string relabelled_line(std::string_view line, const std::string& label) {
  return labelled_line(json::parse(line), label);
}

}  // namespace digitlab
