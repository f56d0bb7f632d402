#pragma once

#include <array>
#include <span>

#include "host/runtime/cuda/backend.hpp"

namespace digitlab::cuda {

// A plan as CUDA graphs, which the GPU replays with no help from the host.
class GraphProgram final : public Program {
 public:
  GraphProgram(CudaBackend& backend, const Plan& plan);

  void run(int repeats) override;
  int launches() const override { return launches_; }

 private:
  using Executable = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

  void prepare(const Plan& plan, std::span<const Placement> placements);
  Executable capture(const Plan& plan, std::span<const Placement> placements, int steps);
  void enqueue_step(const Plan& plan, std::span<const Placement> placements,
                    std::span<const Event> events);

  CudaBackend& backend_;
  int launches_ = 0;
  std::array<Buffer, kBranches> scratch_;
  Executable one_step_;
  Executable many_steps_;
};

}  // namespace digitlab::cuda
