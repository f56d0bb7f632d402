#pragma once

#include <array>
#include <span>

#include "host/runtime/cuda/backend.hpp"
#include "host/runtime/cuda/task.hpp"

namespace digitlab::cuda {

// A plan as CUDA graphs, which the GPU replays with no help from the host.
class GraphProgram final : public Program {
 public:
  // `kept` is memory that the tasks point into.
  GraphProgram(CudaBackend& backend, std::span<const Task> tasks, std::vector<Buffer> kept = {});

  void run(int repeats) override;
  int launches() const override { return launches_; }

 private:
  using Executable = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

  void prepare(std::span<const Task> tasks, std::span<const Placement> placements);
  Executable capture(std::span<const Task> tasks, std::span<const Placement> placements, int steps);
  void enqueue_step(std::span<const Task> tasks, std::span<const Placement> placements,
                    std::span<const Event> events);

  CudaBackend& backend_;
  std::vector<Buffer> kept_;
  int launches_ = 0;
  std::array<Buffer, kBranches> scratch_;
  Executable one_step_;
  Executable many_steps_;
};

}  // namespace digitlab::cuda
