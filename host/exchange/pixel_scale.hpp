#pragma once

#include <array>
#include <string>
#include <vector>

#include "host/model/model.hpp"
#include "host/support/reporter.hpp"

namespace digitlab {

// What a model from another program expects for a pixel x from 0 to 255. Its file does not say.
enum class PixelScale {
  automatic,
  unit,      // x/255
  byte,      // x
  standard,  // (x/255 - 0.1307)/0.3081, with MNIST's mean and deviation
};

inline constexpr std::array kPixelScales{PixelScale::unit, PixelScale::byte, PixelScale::standard};

// Such as "x/255".
const char* formula_of(PixelScale scale);

// The name of each, in its order.
const std::vector<std::string>& pixel_scale_names();
const std::string& to_string(PixelScale scale);
PixelScale pixel_scale_named(const std::string& name);

// The provenance key of a model whose pixel scale is a matter of choice. Its value is a name.
inline constexpr const char* kPixelScaleKey = "pixel_scale";

// Gives such a model the scale, in place of any that it has. `automatic` keeps one that it has, and
// otherwise tries each on built-in digits and tells `reporter` which it took.
void set_pixel_scale(Model& model, PixelScale scale, Reporter& reporter);

}  // namespace digitlab
