#include "host/dataset/idx_file.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "host/dataset/limits.hpp"
#include "host/dataset/pictures.hpp"
#include "host/support/error.hpp"

namespace digitlab {
namespace {

template <class Number>
Number big_endian(const std::uint8_t* at) {
  std::array<std::uint8_t, sizeof(Number)> bytes{};
  std::reverse_copy(at, at + sizeof(Number), bytes.begin());
  return std::bit_cast<Number>(bytes);
}

template <class Number>
std::vector<float> decode(std::span<const std::uint8_t> data) {
  std::vector<float> values(data.size() / sizeof(Number));
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<float>(big_endian<Number>(&data[i * sizeof(Number)]));
  }
  return values;
}

struct ElementType {
  std::uint8_t code;
  std::size_t size;
  std::vector<float> (*decode)(std::span<const std::uint8_t>);
};

constexpr std::uint8_t kUnsignedByte = 0x08;
constexpr std::array<ElementType, 6> kElementTypes{{{kUnsignedByte, 1, decode<std::uint8_t>},
                                                    {0x09, 1, decode<std::int8_t>},
                                                    {0x0B, 2, decode<std::int16_t>},
                                                    {0x0C, 4, decode<std::int32_t>},
                                                    {0x0D, 4, decode<float>},
                                                    {0x0E, 8, decode<double>}}};

struct IdxArray {
  const ElementType* type = nullptr;
  std::vector<int> sizes;
  std::span<const std::uint8_t> data;
};

IdxArray parse_array(std::span<const std::uint8_t> contents, const std::string& name) {
  const bool starts_well = contents.size() >= 4 && contents[0] == 0 && contents[1] == 0;
  const auto* type =
      std::ranges::find(kElementTypes, starts_well ? contents[2] : 0, &ElementType::code);
  if (type == kElementTypes.end()) throw Error("{} is not an IDX file", name);
  const std::size_t rank = contents[3];
  if (rank < 1 || rank > 4) throw Error("{} has {} dimensions, not 1 to 4", name, rank);
  const std::size_t header = 4 + 4 * rank;
  if (contents.size() < header) throw Error("{} is cut off inside its header", name);

  IdxArray array{.type = type, .data = contents.subspan(header)};
  double claimed = type->size;  // a double cannot overflow here
  for (std::size_t at = 4; at < header; at += 4) {
    const auto size = big_endian<std::uint32_t>(&contents[at]);
    claimed *= size;
    array.sizes.push_back(static_cast<int>(size));
  }
  if (claimed != static_cast<double>(array.data.size())) {
    throw Error(
        "{} is damaged or cut off: its header calls for {:.0f} bytes of data, and it has {}", name,
        claimed, array.data.size());
  }
  if (array.data.empty()) throw Error("{} holds no samples", name);
  return array;
}

Shape sample_shape(const std::vector<int>& sizes) {
  if (sizes.size() == 2) return square_picture(sizes[1]).value_or(Shape{1, 1, sizes[1]});
  return {sizes[1], sizes[2], sizes.size() == 4 ? sizes[3] : 1};
}

}  // namespace

Samples parse_idx_images(std::vector<std::uint8_t> contents, const std::string& name) {
  const IdxArray array = parse_array(contents, name);
  if (array.sizes.size() == 1) throw Error("{} holds labels, not images", name);
  Samples samples{.shape = sample_shape(array.sizes)};
  if (std::cmp_greater(samples.shape.size(), kMostValuesInSample)) {
    throw Error("{} has samples of {} values, and the limit is {}", name, samples.shape.size(),
                kMostValuesInSample);
  }
  const bool pictures = samples.shape.pixels() > 1;
  if (pictures && array.type->code == kUnsignedByte) {
    contents.erase(contents.begin(), contents.end() - std::ssize(array.data));
    samples.bytes = std::move(contents);
    return samples;
  }

  std::vector<float> values = array.type->decode(array.data);
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    throw Error("{} holds a value that is not a finite number", name);
  }
  const auto [lowest, highest] = std::ranges::minmax(values);
  const bool whole =
      std::ranges::all_of(values, [](float value) { return value == std::round(value); });
  if (pictures && lowest >= 0 && highest <= (whole ? 255 : 1)) {
    const float scale = highest <= 1 ? 255 : 1;
    samples.bytes.reserve(values.size());
    for (const float value : values) samples.bytes.push_back(nearest_byte(value * scale));
  } else {
    if (array.sizes.size() == 2) samples.shape = {1, 1, array.sizes[1]};
    samples.floats = std::move(values);
  }
  return samples;
}

std::vector<std::int32_t> parse_idx_labels(const std::vector<std::uint8_t>& contents,
                                           const std::string& name) {
  const IdxArray array = parse_array(contents, name);
  if (array.data.size() != array.sizes[0] * array.type->size) {
    throw Error("{} should hold one label for each sample, and holds several values", name);
  }
  std::vector<std::int32_t> labels;
  labels.reserve(array.sizes[0]);
  for (const float value : array.type->decode(array.data)) {
    if (value != std::round(value) || std::abs(value) >= 0x1p24f) {
      throw Error("{} holds the label {}, which is not a class number", name, value);
    }
    labels.push_back(static_cast<std::int32_t>(value));
  }
  return labels;
}

}  // namespace digitlab
