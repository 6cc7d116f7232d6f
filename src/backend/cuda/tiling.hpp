#pragma once

// How many points go into a tile, where its rows lie, and which blocks take it.

#include <cuda_runtime.h>

#include <cstdint>
#include <span>
#include <vector>

#include "backend/cuda/model_facts.hpp"

namespace jetpinn::cuda {

/// Sizes and offsets are in numbers, not bytes.
struct TileLayout {
  int points = 0;
  std::vector<Placement> placements;
  int interpreters = 0;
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
  int tile_size = 0;  // of the largest tile
};

struct FusedTiling : Tiling {
  Fusion fusion = Fusion::General;
  SharedPlan shared{};
};

struct JacobianTiling : Tiling {
  int held_bytes = 0;  // of shared memory for a tile's rows; 0 if they are summed where they go
};

struct Workload {
  const ModelFacts& facts;
  std::span<const std::int64_t> counts;  // of each term's points
  int real_bytes;
  const cudaDeviceProp& gpu;
};

/// As many blocks as the GPU holds at once, shared among the terms by their cost.
FusedTiling fused_tiling(const Workload& workload);

/// Likewise. Several blocks may share a tile's equations and stages.
JacobianTiling jacobian_tiling(const Workload& workload);

/// Equal chunks, each as large as a fixed amount of memory allows.
Tiling layered_tiling(const Workload& workload);

/// Numbers the blocks, or the gradient rows, of all terms in turn.
struct Numbering {
  std::vector<int> starts = {0};  // term t has those from starts[t] up to starts[t + 1]
  std::vector<int> terms;         // the term of each

  Numbering() = default;

  Numbering(const Tiling& tiling, int TermTiling::*count) {
    for (const TermTiling& term : tiling.terms) {
      terms.insert(terms.end(), term.*count, static_cast<int>(starts.size()) - 1);
      starts.push_back(static_cast<int>(terms.size()));
    }
  }
};

}  // namespace jetpinn::cuda
