#pragma once

// The kernels that take tiles of points through a term and back.

#include <cstddef>
#include <cstdint>

#include "kernels/cuda/launch.hpp"
#include "kernels/math/term_view.hpp"

namespace jetpinn::cuda {

/// Where one evaluation's rows lie in a tile's workspace.
struct Placement {
  int offset;
  int stride;      // an odd number of packs, so that neighbouring rows fall in different banks
  bool first_use;  // whether no earlier evaluation of the term has the same network
};

template <class Real>
struct TermPlan {
  math::TermView<Real> view;
  const Placement* placements;  // one for each evaluation
  const Real* pool;             // [batch][column][point]
  std::int64_t count;           // points in a batch
  int batches;
  int tile;         // points in a tile
  int registers;    // where [register][point] starts in the workspace
  int results;      // likewise, [result][point]
  int first_block;  // the term's blocks are numbered from here
  int blocks;
  Real seed_scale;  // 2 · weight / count
};

/// What to compute. An output that is null is not wanted.
template <class Real>
struct Pass {
  const TermPlan<Real>* terms;
  const Real* parameters;
  int parameter_count;
  const std::int64_t* draw;  // the batch, modulo each pool's size; null for the first
  Real* residuals;           // [result][point], in a pass over one term
  double* squares;           // [block], its sum of squared residuals
  Real* partials;            // [row][parameter]; a term's gradient is the sum of its rows
};

/// Staged weight matrices have an odd stride, so that a column spreads over the banks as a row
/// does.
JETPINN_INLINE constexpr int staged_stride(int fan_in) { return fan_in | 1; }

/// As many as registers allow when tiles are in shared memory. Addresses in scratch take more
/// registers, which leaves room for one.
inline constexpr int kFusedBlocksPerMultiprocessor = 2;

/// Each block takes every `blocks`-th tile of one term, and owns one row of the partials.
/// Shared memory is kReductionBytes and then, without `scratch`, the staged weights and the tile.
template <class Real>
struct FusedPass {
  Pass<Real> pass;
  const int* block_terms;
  int first_block;  // the number of the grid's block 0
  int staged_size;
  Real* scratch;  // [block][tile_size], or null
  int tile_size;

  Kernel<FusedPass> kernel() const;
};

enum class Stage : int { Inputs, Forward, Programs, Backward };

/// The elementwise work between two of the layered schedule's products, on one large tile.
/// `Programs` needs the term's number of blocks, and kReductionBytes of shared memory.
template <class Real>
struct LayeredStage {
  Pass<Real> pass;
  Real* workspace;
  int term;
  std::int64_t first_point;
  Stage stage;
  int evaluation;
  int step;

  Kernel<LayeredStage> kernel() const;
};

}  // namespace jetpinn::cuda
