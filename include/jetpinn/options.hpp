#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "jetpinn/ranks.hpp"
#include "jetpinn/result_folder.hpp"

namespace jetpinn {

class Solution;

inline constexpr int kMostThreads = 1024;

enum class Device {
  Auto,  // a GPU if there is one and the work repays its start, and otherwise the CPU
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

/// Where, from what and how visibly to train. All else, the seed and precision too, is part of the
/// Problem. The callbacks run on the thread that called `solve`.
struct Options {
  Device device = Device::Auto;
  int threads = 0;  // on the CPU; 0 takes every core
  /// Called often. Returning false ends the run, which still gives its Solution.
  std::function<bool(const Progress&)> progress;
  Log log;

  /// Gets a checkpoint at the start, periodically, and when the run stops or ends. If it comes from
  /// `ResultFolder::resume` and has a checkpoint, the run goes on from there. The result itself is
  /// written by `Solution::save`.
  std::optional<ResultFolder> folder;
  /// Between checkpoints; more where writing them would take over a twentieth of the time. 0 writes
  /// one at every chance, whatever that costs.
  double checkpoint_seconds = 10;
  /// Training starts from this solution's fields and unknowns, matched by name; its equations may
  /// differ. `solve` throws InputError if the networks cannot take them over. A run that goes on
  /// from a checkpoint ignores it.
  std::shared_ptr<const Solution> start_from;

  /// With several, `solve` and `check_resources` are collective. Each rank gives the same problem
  /// and gets the same solution. The device and the threads are each rank's own, and ranks divide
  /// the cores that they share; all other options count on rank 0 alone.
  Ranks ranks;
};

}  // namespace jetpinn
