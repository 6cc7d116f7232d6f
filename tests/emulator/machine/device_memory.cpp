#include "tests/emulator/machine/device_memory.hpp"

#include <sys/mman.h>

#include <new>

namespace jetpinn::emulator {
namespace {

constexpr std::size_t kArenaBytes = std::size_t{4} << 30;
constexpr std::size_t kFenceBytes = 256;  // also cudaMalloc's alignment

}  // namespace

DeviceMemory::DeviceMemory()
    : arena_(static_cast<unsigned char*>(mmap(
          nullptr, kArenaBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  if (arena_ == MAP_FAILED) throw std::bad_alloc();
}

void* DeviceMemory::allocate(std::size_t bytes) {
  const std::size_t span = (bytes / kFenceBytes + 3) * kFenceBytes;
  if (span > kArenaBytes - used_) return nullptr;
  const Bytes region(arena_ + used_, span);
  used_ += span;
  const Access access(*this);
  fence_off(region);
  poison(region.subspan(kFenceBytes, bytes));
  return live_.emplace(region.data() + kFenceBytes, bytes).first->first;
}

bool DeviceMemory::release(void* memory) {
  const auto found = live_.find(memory);
  if (found == live_.end()) return false;
  {
    const Access access(*this);
    fence_off({found->first, found->second});
  }
  live_.erase(found);
  if (live_.empty()) used_ = 0;
  return true;
}

bool DeviceMemory::holds(const void* first, std::size_t bytes) const {
  auto found = live_.upper_bound(first);
  if (found == live_.begin()) return false;
  --found;
  return static_cast<const unsigned char*>(first) + bytes <= found->first + found->second;
}

bool DeviceMemory::fences_intact() const {
  return std::all_of(live_.begin(), live_.end(), [](const auto& allocation) {
    const auto [first, bytes] = allocation;
    return is_intact({first - kFenceBytes, kFenceBytes}) && is_intact({first + bytes, kFenceBytes});
  });
}

DeviceMemory::Access::Access(const DeviceMemory& memory) : memory_(memory) {
  if (mprotect(memory.arena_, memory.used_, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
}

DeviceMemory::Access::~Access() { mprotect(memory_.arena_, memory_.used_, PROT_NONE); }

DeviceMemory& device_memory() {
  static DeviceMemory memory;
  return memory;
}

}  // namespace jetpinn::emulator
