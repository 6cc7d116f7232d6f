#include "backend/cuda/device.hpp"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "backend/cuda/cuda_backend.hpp"
#include "jetpinn/error.hpp"

namespace jetpinn::cuda {
namespace {

constexpr int kOldestArchitecture = 8;

struct Gpu {
  int ordinal;
  cudaDeviceProp properties;
};

struct Survey {
  std::vector<Gpu> usable;
  std::string why_none = "no GPU is visible";
};

/// Also clears the error, which the runtime would otherwise hand to the next library that asks.
std::string take_reason(cudaError_t status) {
  cudaGetLastError();
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  return fmt::format("there is no NVIDIA driver, or it is too old for CUDA {}",
                     CUDART_VERSION / 1000);
}

Survey survey() {
  Survey found;
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return {{}, take_reason(status)};
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp gpu{};
    if (const cudaError_t status = cudaGetDeviceProperties(&gpu, ordinal); status != cudaSuccess) {
      found.why_none = take_reason(status);
    } else if (gpu.major < kOldestArchitecture) {
      found.why_none = fmt::format("{} has compute capability {}.{}, and {}.0 is needed", gpu.name,
                                   gpu.major, gpu.minor, kOldestArchitecture);
    } else {
      found.usable.push_back({ordinal, gpu});
    }
  }
  return found;
}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw RunError(fmt::format("the GPU failed to {}: {}", action, take_reason(status)));
}

Device::Device() {
  const Survey found = survey();
  if (found.usable.empty()) throw RunError("cannot use a GPU: " + found.why_none);
  ordinal_ = found.usable.front().ordinal;
  properties_ = found.usable.front().properties;
  select();
  cudaStream_t created = nullptr;
  check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "create a stream");
  stream_.reset(created);
}

void Device::select() const { check(cudaSetDevice(ordinal_), "start"); }

void Device::synchronize() const { check(cudaStreamSynchronize(stream()), "finish its work"); }

}  // namespace jetpinn::cuda

namespace jetpinn::backend {

CudaDevices find_cuda_devices() {
  constexpr double kGibibyte = 1 << 30;
  const cuda::Survey found = cuda::survey();
  if (found.usable.empty()) return {{}, found.why_none};
  CudaDevices devices;
  for (const auto& [ordinal, gpu] : found.usable) {
    devices.descriptions.push_back(
        fmt::format("{} (sm_{}{}, {} multiprocessors, {:.0f} GiB)", gpu.name, gpu.major, gpu.minor,
                    gpu.multiProcessorCount, static_cast<double>(gpu.totalGlobalMem) / kGibibyte));
  }
  return devices;
}

}  // namespace jetpinn::backend
