#pragma once

// How many points go into a tile, where its rows lie, and which blocks take it.

#include <cuda_runtime.h>

#include <cstdint>
#include <span>
#include <vector>

#include "ir/model.hpp"
#include "kernels/cuda/pass.hpp"

namespace jetpinn::cuda {

/// Sizes and offsets are in numbers, not bytes.
struct TileLayout {
  int points = 0;
  std::vector<Placement> placements;
  int registers = 0;
  int results = 0;
  std::int64_t size = 0;
};

/// All zero for a term without points.
struct TermTiling {
  TileLayout layout;
  int blocks = 0;
  int gradient_rows = 0;
};

struct Tiling {
  std::vector<TermTiling> terms;
  int tile_size = 0;    // of the largest tile
  int staged_size = 0;  // of the largest weight matrix; 0 if tiles are in global memory

  bool in_shared() const { return staged_size > 0; }
};

struct Workload {
  const ir::Model& model;
  std::span<const std::int64_t> counts;  // of each term's points
  int real_bytes;
  const cudaDeviceProp& gpu;
};

/// As many blocks as the GPU holds at once, shared among the terms by their cost.
Tiling fused_tiling(const Workload& workload);

/// Equal chunks, each as large as a fixed amount of memory allows.
Tiling layered_tiling(const Workload& workload);

}  // namespace jetpinn::cuda
