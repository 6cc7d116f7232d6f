#include "backend/cuda/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "backend/cuda/cuda_backend.hpp"
#include "jetpinn/error.hpp"
#include "kernels/cuda/put.hpp"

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

enum class Search { Current, FirstUsable, All };

/// Also clears the error, which the runtime would otherwise hand to the next library that asks.
std::string take_reason(cudaError_t status) {
  cudaGetLastError();
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  return fmt::format("there is no NVIDIA driver, or it is too old for CUDA {}",
                     CUDART_VERSION / 1000);
}

void examine(int ordinal, Survey& found) {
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

/// Starts from the thread's current GPU.
Survey survey(Search search) {
  int count = 0;
  int current = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) status = cudaGetDevice(&current);
  if (status != cudaSuccess) return {{}, take_reason(status)};
  Survey found;
  for (int i = 0; i < count; ++i) {
    examine((current + i) % count, found);
    if (search == Search::Current || (search != Search::All && !found.usable.empty())) break;
  }
  return found;
}

std::vector<Gpu> find_gpus(Search search) {
  const Survey found = survey(search);
  if (found.usable.empty()) throw RunError("cannot use a GPU: " + found.why_none);
  return found.usable;
}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw RunError(fmt::format("the GPU failed to {}: {}", action, take_reason(status)));
}

std::mutex& capture_mutex() {
  static std::mutex mutex;
  return mutex;
}

Visit::Visit(const Device& device, std::nothrow_t /*tag*/) noexcept
    : status_(cudaThreadExchangeStreamCaptureMode(&mode_)) {
  exempted_ = status_ == cudaSuccess;
  if (exempted_) status_ = cudaGetDevice(&previous_);
  if (status_ != cudaSuccess || previous_ == device.ordinal()) return;
  status_ = cudaSetDevice(device.ordinal());
  moved_ = status_ == cudaSuccess;
}

Visit::Visit(const Device& device) : Visit(device, std::nothrow) { check(status_, "start"); }

Visit::~Visit() {
  if (moved_ && cudaSetDevice(previous_) != cudaSuccess) cudaGetLastError();
  if (exempted_ && cudaThreadExchangeStreamCaptureMode(&mode_) != cudaSuccess) cudaGetLastError();
}

Device::Device() {
  const Gpu gpu = find_gpus(Search::FirstUsable).front();
  ordinal_ = gpu.ordinal;
  properties_ = gpu.properties;
  const Visit visit(*this);
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
  own_stream_.reset(stream_);
}

Device::Device(cudaStream_t stream) : stream_(stream) {
  const Gpu gpu = find_gpus(Search::Current).front();
  ordinal_ = gpu.ordinal;
  properties_ = gpu.properties;
}

void Device::synchronize() const {
  const Visit visit(*this);
  check(cudaStreamSynchronize(stream_), "finish its work");
}

cudaError_t Device::release(const std::function<cudaError_t()>& free) const noexcept {
  const Visit visit(*this, std::nothrow);
  const cudaError_t waited = cudaStreamSynchronize(stream_);
  const std::lock_guard lock(capture_mutex());
  const cudaError_t freed = free();
  cudaGetLastError();
  if (visit.status() != cudaSuccess) return visit.status();
  return waited != cudaSuccess ? waited : freed;
}

}  // namespace jetpinn::cuda

namespace jetpinn::backend {

bool is_built_with_cuda() { return true; }

CudaDevices find_cuda_devices() {
  constexpr double kGibibyte = 1 << 30;
  const cuda::Survey found = cuda::survey(cuda::Search::All);
  if (found.usable.empty()) return {{}, found.why_none};
  CudaDevices devices;
  for (const auto& [ordinal, gpu] : found.usable) {
    devices.descriptions.push_back(
        fmt::format("{} (sm_{}{}, {} multiprocessors, {:.0f} GiB)", gpu.name, gpu.major, gpu.minor,
                    gpu.multiProcessorCount, static_cast<double>(gpu.totalGlobalMem) / kGibibyte));
  }
  return devices;
}

void take_cuda_device(int turn) {
  std::vector<cuda::Gpu> gpus = cuda::find_gpus(cuda::Search::All);
  std::ranges::sort(gpus, {}, &cuda::Gpu::ordinal);
  cuda::check(cudaSetDevice(gpus[turn % gpus.size()].ordinal), "start");
}

double start_cuda_device() {
  const cuda::Device device;
  const cuda::Visit visit(device);
  // Only loading a kernel shows whether this build has code that the GPU and its driver can run.
  cudaFuncAttributes attributes{};
  cuda::check(
      cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(cuda::Put::kernel())),
      "load a kernel");
  std::size_t free = 0;
  std::size_t total = 0;
  cuda::check(cudaMemGetInfo(&free, &total), "report its memory");
  return static_cast<double>(free);
}

}  // namespace jetpinn::backend
