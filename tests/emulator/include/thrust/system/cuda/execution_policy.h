#pragma once

#include <cuda_runtime.h>

namespace thrust::cuda {

struct policy {
  cudaStream_t stream;

  static policy on(cudaStream_t target) { return {target}; }
};

inline constexpr policy par_nosync{};

}  // namespace thrust::cuda
