#pragma once

#include "host/cli/framework/command_line.hpp"
#include "host/exchange/pixel_scale.hpp"

namespace digitlab::cli {

// For every command that opens a model.
inline void declare_pixel_scale(Flags& flags, PixelScale& scale) {
  flags.choice({"--pixel-scale", "",
                "What a model from another program expects: x/255, 0 to 255, or "
                "(x/255 - 0.1307)/0.3081. auto tries each"},
               pixel_scale_names(),
               [&scale](const std::string& name) { scale = pixel_scale_named(name); });
}

}  // namespace digitlab::cli
