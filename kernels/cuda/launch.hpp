#pragma once

// Each kernel takes one struct, whose `kernel()` gives the entry point. So the code that launches
// kernels is plain C++, and nvcc compiles only this folder.

#include "kernels/math/lane.hpp"

namespace jetpinn::cuda {

template <class Arguments>
using Kernel = void (*)(Arguments);

inline constexpr int kWarp = 32;
inline constexpr int kThreads = 256;  // in every block

/// Shared memory that a block needs to reduce one double over its threads.
inline constexpr int kReductionBytes = kThreads / kWarp * sizeof(double);

/// Products read and write rows in packs of this size.
inline constexpr int kPackBytes = 16;

template <class Integer>
JETPINN_INLINE constexpr Integer ceil_div(Integer dividend, Integer divisor) {
  return (dividend + divisor - 1) / divisor;
}

}  // namespace jetpinn::cuda
