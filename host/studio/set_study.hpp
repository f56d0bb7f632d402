#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/support/reporter.hpp"
#include "host/train/evaluation.hpp"

namespace digitlab {

// One split of a set, and what a model makes of it.
struct SetStudy {
  std::string name;
  bool has_test_split = false;
  Samples samples;
  std::vector<std::string> classes;  // the model's, if it has read them
  std::optional<Evaluation> evaluation;
  std::string why_unread;  // otherwise
};

// Takes the test split if that is wanted and there is one. A set that has yet to be downloaded is
// an Error, and a stop request throws Interrupted.
SetStudy study_set(Backend& backend, const Execution& execution, const std::string& source,
                   bool test_split, const Model& model, Reporter& reporter);

struct SampleFilter {
  std::optional<int> label;
  std::optional<int> guess;
  bool mistakes = false;

  bool operator==(const SampleFilter&) const = default;
};

// The places of the samples that pass. Mistakes come surest first, others in the set's order.
std::vector<int> matching(const SetStudy& study, const SampleFilter& filter);

}  // namespace digitlab
