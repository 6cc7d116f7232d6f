#include "backend/cuda/memory.hpp"

#include <fmt/core.h>

#include "jetpinn/error.hpp"

namespace jetpinn::cuda {
namespace {

void check_allocation(cudaError_t status, const char* kind, std::size_t bytes,
                      const char* setting_to_lower) {
  if (status != cudaErrorMemoryAllocation) return check(status, "allocate memory");
  cudaGetLastError();
  throw RunError(fmt::format("out of {} memory, asking for {} MB more; lower {}", kind,
                             ceil_div<std::size_t>(bytes, 1'000'000), setting_to_lower));
}

/// L-BFGS and Levenberg-Marquardt ask for a little more at each step, and an allocation can take
/// longer than a step. So buffers double, and large ones grow by a quarter.
std::size_t grown(std::size_t capacity, std::size_t needed) {
  constexpr std::size_t kLargestDoubled = 64 << 20;
  return std::max(needed, capacity + (capacity <= kLargestDoubled ? capacity : capacity / 4));
}

}  // namespace

void* Buffer::reserve_bytes(std::size_t bytes) {
  if (bytes <= capacity_) return memory_.get();
  bytes = grown(capacity_, bytes);
  if (memory_) device_->synchronize();
  memory_.reset();
  capacity_ = 0;
  device_->select();
  void* memory = nullptr;
  check_allocation(cudaMalloc(&memory, bytes), "GPU", bytes, setting_to_lower_);
  memory_.reset(memory);
  capacity_ = bytes;
  return memory;
}

UploadBuffer::UploadBuffer(const Device& device, const char* setting_to_lower)
    : device_(device), setting_to_lower_(setting_to_lower), buffer_(device, setting_to_lower) {}

void* UploadBuffer::stage(std::size_t bytes) {
  sent_.wait();
  if (bytes <= pinned_capacity_) return pinned_.get();
  bytes = grown(pinned_capacity_, bytes);
  pinned_.reset();
  pinned_capacity_ = 0;
  device_.select();
  void* memory = nullptr;
  check_allocation(cudaMallocHost(&memory, bytes), "pinned host", bytes, setting_to_lower_);
  pinned_.reset(memory);
  pinned_capacity_ = bytes;
  return memory;
}

void UploadBuffer::send(void* target, std::size_t bytes) {
  cudaStream_t stream = device_.stream();
  check(cudaMemcpyAsync(target, pinned_.get(), bytes, cudaMemcpyHostToDevice, stream), "upload");
  sent_.record();
}

}  // namespace jetpinn::cuda
