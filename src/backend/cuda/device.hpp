#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <type_traits>

#include "kernels/cuda/launch.hpp"

namespace jetpinn::cuda {

/// Throws RunError unless `status` is success. `action` completes "the GPU failed to".
void check(cudaError_t status, const char* action);

/// Owns a handle of CUDA or its libraries. A failure to release one can only repeat an error that
/// has been thrown already.
template <class Handle, class Status = cudaError_t>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Status (*)(Handle)>;

/// The first GPU that can run the kernels, and one stream on it.
class Device {
 public:
  Device();

  const cudaDeviceProp& properties() const { return properties_; }

  /// Makes this the calling thread's GPU, which a backend's next call may find changed.
  void select() const;

  cudaStream_t stream() const {
    select();
    return stream_.get();
  }

  void synchronize() const;

  /// Like `synchronize`, for destructors: no one is left to use a failed result.
  void drain() const noexcept { cudaStreamSynchronize(stream_.get()); }

  /// Lifts the limit of 48 KB. The setting is shared by all backends, so it is always the most.
  template <class Arguments>
  void allow_all_shared_memory(Kernel<Arguments> kernel) const {
    select();
    check(cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel),
                               cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(properties_.sharedMemPerBlockOptin)),
          "grant shared memory");
  }

  /// Does nothing for an empty grid.
  template <class Arguments>
  void launch(const Arguments& arguments, dim3 grid, int shared_bytes = 0) const {
    if (grid.x == 0 || grid.y == 0) return;
    cudaLaunchConfig_t config{};
    config.gridDim = grid;
    config.blockDim = dim3(kThreads);
    config.dynamicSmemBytes = shared_bytes;
    config.stream = stream();
    check(cudaLaunchKernelEx(&config, arguments.kernel(), arguments), "launch a kernel");
  }

 private:
  int ordinal_ = 0;
  cudaDeviceProp properties_{};
  Owned<cudaStream_t> stream_{nullptr, cudaStreamDestroy};
};

}  // namespace jetpinn::cuda
