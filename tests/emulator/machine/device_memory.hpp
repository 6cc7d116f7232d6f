#pragma once

#include <cstddef>
#include <map>

#include "tests/emulator/machine/poison.hpp"

namespace jetpinn::emulator {

/// Allocations start as NaN, with a fence on each side. Their pages are closed while host code
/// runs, so the host crashes if it follows a device pointer.
class DeviceMemory {
 public:
  DeviceMemory();

  /// Null if there is no room.
  void* allocate(std::size_t bytes);
  bool release(void* memory);

  /// Whether the bytes lie within one live allocation.
  bool holds(const void* first, std::size_t bytes) const;
  bool fences_intact() const;

  /// While one exists, the memory can be read and written.
  class Access {
   public:
    explicit Access(const DeviceMemory& memory);
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access();

   private:
    const DeviceMemory& memory_;
  };

 private:
  unsigned char* arena_;
  std::size_t used_ = 0;  // addresses are not reused until all are free
  std::map<unsigned char*, std::size_t, std::less<>> live_;
};

DeviceMemory& device_memory();

}  // namespace jetpinn::emulator
