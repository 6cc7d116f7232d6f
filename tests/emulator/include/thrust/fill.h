#pragma once

#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <algorithm>

namespace thrust {

template <class T>
void fill_n(cuda::policy policy, T* first, std::size_t count, T value) {
  const cudaError_t status =
      jetpinn::emulator::launch_plain(policy.stream, [=] { std::fill_n(first, count, value); });
  if (status != cudaSuccess) throw system_error(cudaGetErrorString(status));
}

}  // namespace thrust
