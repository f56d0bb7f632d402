#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "host/runtime/devices.hpp"
#include "host/train/evaluation.hpp"

// Figures and things in words, the same in every command.

namespace digitlab::cli {

std::string grouped(std::int64_t number);                         // "60,000"
std::string counted(std::int64_t number, std::string_view noun);  // "1 step", "2 steps"
std::string percent(double fraction);                             // "99.31%"
std::string in_words(const Score& score);                         // "99.31%  9,931 of 10,000"
std::string in_words(Shape shape);                                // "28 x 28 x 16", "128"

// "cpu: NAME, 2 threads, mixed precision", and why "auto" took no GPU.
std::string in_words(const OpenedDevice& device, Format format);

}  // namespace digitlab::cli
