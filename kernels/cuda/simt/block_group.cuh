#pragma once

#include <cuda_runtime.h>

namespace digitlab::cuda {

// Several jobs in one launch, each with its own run of the blocks along x. A kernel takes it as a
// __grid_constant__ parameter, which lets it index the jobs without first copying them.
template <class Job, int kMost>
class BlockGroup {
 public:
  struct Share {
    const Job& job;
    int block;  // among the job's own
    int blocks;
  };

  void add(const Job& job, int blocks) {
    jobs_[count_] = job;
    starts_[count_ + 1] = starts_[count_] + blocks;
    ++count_;
  }

  bool is_full() const { return count_ == kMost; }
  __host__ __device__ unsigned blocks() const { return starts_[count_]; }

  __device__ __forceinline__ Share mine() const {
    const int block = blockIdx.x;
    int i = 0;
    while (block >= starts_[i + 1]) ++i;
    return {jobs_[i], block - starts_[i], starts_[i + 1] - starts_[i]};
  }

 private:
  Job jobs_[kMost]{};
  int starts_[kMost + 1]{};
  int count_ = 0;
};

}  // namespace digitlab::cuda
