#pragma once

// A block's matrix products on a tile. Rows are read in packs of 16 bytes, and neighbouring
// threads take neighbouring packs of one row, or the same pack of neighbouring rows. Rows are an
// odd number of packs apart, so both patterns spread over the shared memory banks.

#include "kernels/cuda/block.cuh"

namespace jetpinn::cuda {

template <class Real>
struct alignas(kPackBytes) Pack {
  static constexpr int kSize = kPackBytes / sizeof(Real);
  Real values[kSize];
};

template <class Real>
struct PackedRows {
  Pack<Real>* first;
  int count;
  int stride;  // in packs
  int packs;   // in each row

  __device__ __forceinline__ Pack<Real>& at(int row, int pack) const {
    return first[row * stride + pack];
  }
};

template <class Real>
struct Matrix {
  const Real* first;
  int row_stride;
  int column_stride;

  __device__ __forceinline__ Matrix transposed() const {
    return {first, column_stride, row_stride};
  }
};

/// The i-th row of a thread that takes every `groups`-th. Past the end it repeats the last row,
/// which keeps tests out of the inner loops.
__device__ __forceinline__ int interleaved_row(int group, int groups, int i, int rows) {
  const int row = group + i * groups;
  return row < rows ? row : rows - 1;
}

/// Each thread keeps `Rows` rows of one pack of `out` in registers.
template <int Rows, class Real>
__device__ __forceinline__ void multiply_in_groups(Matrix<Real> matrix, PackedRows<Real> in,
                                                   PackedRows<Real> out, bool accumulate) {
  const int groups = ceil_div(out.count, Rows);
  for (int job = thread_index(); job < groups * out.packs; job += kThreads) {
    const int group = job / out.packs;
    const int pack = job % out.packs;
    const Real* factors[Rows];
    Pack<Real> sums[Rows];
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      factors[i] = matrix.first + interleaved_row(group, groups, i, out.count) * matrix.row_stride;
      const int row = group + i * groups;
      sums[i] = accumulate && row < out.count ? out.at(row, pack) : Pack<Real>{};
    }
#pragma unroll(sizeof(Real) == 4 ? 4 : 2)  // any further, and double would spill registers
    for (int k = 0; k < in.count; ++k) {
      const Pack<Real> x = in.at(k, pack);
#pragma unroll
      for (int i = 0; i < Rows; ++i) {
        const Real factor = factors[i][k * matrix.column_stride];
#pragma unroll
        for (int v = 0; v < Pack<Real>::kSize; ++v) sums[i].values[v] += factor * x.values[v];
      }
    }
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
      if (group + i * groups < out.count) out.at(group + i * groups, pack) = sums[i];
    }
  }
}

/// out = matrix · in, or out += matrix · in.
template <class Real>
__device__ __forceinline__ void multiply(Matrix<Real> matrix, PackedRows<Real> in,
                                         PackedRows<Real> out, bool accumulate) {
  // A small tile is bound by latency, and is done soonest with as many threads as possible.
  if (out.count * out.packs <= kThreads) {
    multiply_in_groups<1>(matrix, in, out, accumulate);
  } else {
    multiply_in_groups<4>(matrix, in, out, accumulate);
  }
}

/// A thread keeps a square patch of a weight gradient in registers.
inline constexpr int kPatchSide = 4;
inline constexpr int kPatch = kPatchSide * kPatchSide;

/// Adds up the patches of `Slices` neighbouring threads. Each round halves what a thread keeps,
/// and thread s ends with the s-th part of the total at the front of `sums`.
template <int Slices, int Kept = kPatch, class Real>
__device__ __forceinline__ void merge_slices(Real (&sums)[kPatch]) {
  if constexpr (Slices > 1) {
    constexpr int kHalf = Kept / 2;
    const bool upper = (thread_index() & (Slices / 2)) != 0;
#pragma unroll
    for (int i = 0; i < kHalf; ++i) {
      const Real low = sums[i];
      const Real high = sums[i + kHalf];
      sums[i] = (upper ? high : low) + __shfl_xor_sync(kWholeWarp, upper ? low : high, Slices / 2);
    }
    merge_slices<Slices / 2, kHalf>(sums);
  }
}

/// Which rows of `left` and `right` meet in one thread.
struct Patch {
  int left_group;
  int left_groups;
  int right_group;
  int right_groups;
};

template <int Slices, class Real>
__device__ __forceinline__ void sum_patch(Patch patch, PackedRows<Real> left,
                                          PackedRows<Real> right, Real (&sums)[kPatch]) {
#pragma unroll 1
  for (int pack = thread_index() % Slices; pack < left.packs; pack += Slices) {
    Pack<Real> x[kPatchSide];
#pragma unroll
    for (int j = 0; j < kPatchSide; ++j) {
      x[j] = right.at(interleaved_row(patch.right_group, patch.right_groups, j, right.count), pack);
    }
#pragma unroll
    for (int i = 0; i < kPatchSide; ++i) {
      const Pack<Real> y =
          left.at(interleaved_row(patch.left_group, patch.left_groups, i, left.count), pack);
#pragma unroll
      for (int j = 0; j < kPatchSide; ++j) {
#pragma unroll
        for (int v = 0; v < Pack<Real>::kSize; ++v) {
          sums[i * kPatchSide + j] += y.values[v] * x[j].values[v];
        }
      }
    }
  }
}

/// Writes this thread's part of a merged patch to the row-major `out`.
template <int Slices, class Real>
__device__ __forceinline__ void store_patch(Patch patch, Real (&sums)[kPatch], int rows,
                                            int columns, Real* out, bool accumulate) {
  constexpr int kKept = kPatch / Slices;
  const auto for_each_entry = [&](auto visit) {
#pragma unroll
    for (int i = 0; i < kKept; ++i) {
      const int entry = thread_index() % Slices * kKept + i;
      const int row = patch.left_group + entry / kPatchSide * patch.left_groups;
      const int column = patch.right_group + entry % kPatchSide * patch.right_groups;
      if (row < rows && column < columns) visit(sums[i], out[row * columns + column]);
    }
  };
  // All loads come before all stores, so that they wait for global memory together.
  if (accumulate) for_each_entry([](Real& sum, const Real& stored) { sum += stored; });
  for_each_entry([](const Real& sum, Real& stored) { stored = sum; });
}

/// `Slices` neighbouring threads share the packs of one patch.
template <int Slices, class Real>
__device__ __forceinline__ void correlate_in_slices(PackedRows<Real> left, PackedRows<Real> right,
                                                    Real* out, bool accumulate) {
  const int left_groups = ceil_div(left.count, kPatchSide);
  const int right_groups = ceil_div(right.count, kPatchSide);
  const int jobs = left_groups * right_groups * Slices;
  // Whole warps stay in the loop, for the shuffles.
  for (int job = thread_index(); job < ceil_div(jobs, kWarp) * kWarp; job += kThreads) {
    const int index = job / Slices;
    const Patch patch{index / right_groups, left_groups, index % right_groups, right_groups};
    Real sums[kPatch] = {};
    if (job < jobs) sum_patch<Slices>(patch, left, right, sums);
    merge_slices<Slices>(sums);
    if (job < jobs) store_patch<Slices>(patch, sums, left.count, right.count, out, accumulate);
  }
}

/// out = left · rightᵀ, or out += left · rightᵀ, with `out` row-major.
template <class Real>
__device__ __forceinline__ void correlate(PackedRows<Real> left, PackedRows<Real> right, Real* out,
                                          bool accumulate) {
  constexpr int kSlices = 8;  // their packs cover the banks once
  // A narrow layer has too few patches to occupy the block.
  if (left.count * right.count <= kPatch * kThreads / 2 && left.packs >= kSlices) {
    correlate_in_slices<kSlices>(left, right, out, accumulate);
  } else {
    correlate_in_slices<1>(left, right, out, accumulate);
  }
}

}  // namespace jetpinn::cuda
