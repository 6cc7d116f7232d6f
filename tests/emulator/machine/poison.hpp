#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(first, size)
#define ASAN_UNPOISON_MEMORY_REGION(first, size)
#endif

namespace jetpinn::emulator {

using Bytes = std::span<unsigned char>;

/// Repeated, this byte is a NaN in either precision.
inline constexpr unsigned char kPoison = 0xff;

inline void poison(Bytes bytes) {
  ASAN_UNPOISON_MEMORY_REGION(bytes.data(), bytes.size());
  std::memset(bytes.data(), kPoison, bytes.size());
}

/// Bytes that no kernel may touch. Writes show in `is_intact`; reads give NaN, and stop ASan.
inline void fence_off(Bytes bytes) {
  poison(bytes);
  ASAN_POISON_MEMORY_REGION(bytes.data(), bytes.size());
}

inline bool is_intact(Bytes fenced) {
  ASAN_UNPOISON_MEMORY_REGION(fenced.data(), fenced.size());
  const bool intact = std::count(fenced.begin(), fenced.end(), kPoison) == std::ssize(fenced);
  ASAN_POISON_MEMORY_REGION(fenced.data(), fenced.size());
  return intact;
}

}  // namespace jetpinn::emulator
