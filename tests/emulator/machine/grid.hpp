#pragma once

#include <cuda_runtime.h>

#include <functional>

#include "tests/emulator/machine/emulator.hpp"

namespace jetpinn::emulator {

inline constexpr std::size_t kMostSharedBytes = 227 << 10;
inline constexpr unsigned kMostThreads = 1024;

/// Runs the blocks in turn, each thread as a fiber. Returns what went wrong, or null.
const char* run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread,
                     Order order);

}  // namespace jetpinn::emulator
