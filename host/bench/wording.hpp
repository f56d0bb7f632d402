#pragma once

#include <string>
#include <vector>

#include "host/bench/analysis.hpp"

// A report in words, the same in the terminal and in the viewer.

namespace digitlab::bench {

std::string three_figures(double value);    // "0.52", "12.3", "1,234"
std::string duration(double microseconds);  // "87.5 µs", "1.20 ms"
std::string ratio_in_words(double ratio);   // "12.3x"
const char* in_words(Job job);              // "training"
std::string in_words(const Setup& setup);   // "cpu, 8 threads, mixed, fused"
std::string in_words(const Cell& cell);     // "mlp training, batch 128, cuda:0, fp32, plain"
std::string in_words(const Hardware& hardware);
std::string crossover_in_words(const Headline& headline);

// "saved: h100.json", or "this machine".
std::string origin_of(const Report& report);

// What the check before the timing found.
std::string agreement_in_words(const Report& report);

// A line for each reason.
std::vector<std::string> omissions_in_words(const Report& report);

}  // namespace digitlab::bench
