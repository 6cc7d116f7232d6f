#pragma once

// What the threads of a block do together.

#include <cuda_runtime.h>

#include "kernels/cuda/launch.hpp"

namespace jetpinn::cuda {

inline constexpr unsigned kWholeWarp = 0xffffffffU;

extern __shared__ __align__(kPackBytes) unsigned char shared_memory[];

template <class T>
__device__ __forceinline__ T* shared_at(int byte) {
  return reinterpret_cast<T*>(shared_memory + byte);
}

__device__ __forceinline__ int thread_index() { return static_cast<int>(threadIdx.x); }
__device__ __forceinline__ int block_index() { return static_cast<int>(blockIdx.x); }

/// Gives every thread of a warp the same result, in a fixed order.
template <class Merge>
__device__ __forceinline__ double warp_reduce(double value, Merge merge) {
#pragma unroll
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value = merge(value, __shfl_xor_sync(kWholeWarp, value, distance));
  }
  return value;
}

/// Gives every thread the same result, in a fixed order. Uses the first kReductionBytes of shared
/// memory.
template <class Merge>
__device__ __forceinline__ double block_reduce(double value, Merge merge) {
  auto* warps = shared_at<double>(0);
  value = warp_reduce(value, merge);
  if (thread_index() % kWarp == 0) warps[thread_index() / kWarp] = value;
  __syncthreads();
  value = warps[0];
#pragma unroll
  for (int warp = 1; warp < kThreads / kWarp; ++warp) value = merge(value, warps[warp]);
  __syncthreads();  // the next reduction writes to the same place
  return value;
}

__device__ __forceinline__ double block_sum(double value) {
  return block_reduce(value, [](double a, double b) { return a + b; });
}

}  // namespace jetpinn::cuda
