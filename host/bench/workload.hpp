#pragma once

#include "host/bench/report.hpp"
#include "host/dataset/samples.hpp"
#include "host/model/model.hpp"
#include "host/support/reporter.hpp"

namespace digitlab::bench {

// A recipe's network with its first weights, and samples to feed it: the same for every device.
// Synthetic digits stand in for MNIST and its relatives, since what is drawn does not change the
// work.
class Workload {
 public:
  Workload(const Recipe& recipe, Reporter& reporter);

  const Model& model() const { return model_; }
  Subject subject() const;

  // The source's samples, repeated as often as it takes.
  Samples samples(int count) const;

  // Whole batches that fill about as much memory as MNIST, so that a step finds its samples no
  // more cached than a real one does. The reference holds until the next call.
  const Samples& training_set(int batch);

  // Floating-point operations in the layers' products, for one sample.
  double flops(Job job) const;

 private:
  void resize(Samples& samples, int count) const;

  Samples source_;
  Model model_;
  Samples training_set_;
};

}  // namespace digitlab::bench
