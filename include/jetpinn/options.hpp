#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace jetpinn {

inline constexpr int kMostThreads = 1024;

enum class Device {
  Auto,  // a GPU if there is one, and otherwise the CPU
  Cpu,
  Cuda,
};

struct Progress {
  std::int64_t step = 0;  // over all stages
  double seconds = 0;
  std::string optimizer;
  double loss = 0;  // the weighted sum, as last measured
};

/// Takes one line, without its line end. May be left empty.
using Log = std::function<void(const std::string&)>;

/// Where and how visibly to train. All else, the seed and precision too, is part of the Problem.
/// The callbacks run on the thread that called `solve`.
struct Options {
  Device device = Device::Auto;
  int threads = 0;  // on the CPU; 0 takes every core
  /// Called often. Returning false ends the run, which still gives its Solution.
  std::function<bool(const Progress&)> progress;
  Log log;
};

}  // namespace jetpinn
