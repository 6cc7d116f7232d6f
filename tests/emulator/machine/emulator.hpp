#pragma once

// A stand-in for a GPU, on which the shipped kernels and host code run unchanged. It is stricter
// than the real runtime wherever that makes a mistake show: see docs/cuda.md. A pass here is not a
// run on a GPU.

#include <cstddef>
#include <cstdint>

namespace jetpinn::emulator {

/// In which order blocks, warps and lanes run between barriers.
enum class Order { Forward, Reverse, Shuffled };

/// The defaults are those of an H100, but for the caches' size.
struct Gpu {
  Order order = Order::Forward;
  int multiprocessors = 132;
  std::size_t shared_per_multiprocessor = 228 << 10;
  int l2_bytes = 1 << 20;
  int architecture = 9;
  bool has_driver = true;
  std::int64_t failing_allocation = -1;  // counted from 0, since `install`
};

/// What the host has asked for since `install`.
struct Counts {
  int launches = 0;  // outside graphs
  int graphs_built = 0;
  int graph_launches = 0;
  int graph_nodes_run = 0;
  int uploads = 0;
  int downloads = 0;
  std::size_t copied_bytes = 0;  // both ways
  int synchronizations = 0;      // of a whole stream
  int allocations = 0;
  std::size_t allocated_bytes = 0;  // on the device, not less what has been freed
};

void install(const Gpu& gpu);
Counts& counts();

/// Allocations, streams, events and graphs that have not been released.
int live_resources();

/// Work that has been queued on any stream and has not run.
int queued_work();

}  // namespace jetpinn::emulator
