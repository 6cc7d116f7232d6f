#pragma once

// The small kernels around cuBLAS and cuSOLVER in a Levenberg-Marquardt step.

#include <cstdint>

#include "kernels/cuda/launch.hpp"

namespace jetpinn::cuda {

/// Row-major. To the libraries, which are column-major, it is its own transpose.
struct DenseMatrix {
  double* first;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t pitch;
};

/// SquareRows, ScaleRows and Damp give each row a warp.
inline constexpr int kRowsPerBlock = kThreads / kWarp;

struct SquareRows {
  DenseMatrix matrix;
  double* squared_norms;

  static Kernel<SquareRows> kernel();
};

struct ScaleRows {
  DenseMatrix matrix;
  const double* scales;

  static Kernel<ScaleRows> kernel();
};

/// out = matrix + damping · I, in the upper triangle. `out` has the matrix's pitch.
struct Damp {
  DenseMatrix matrix;
  double damping;
  double* out;

  static Kernel<Damp> kernel();
};

/// cuSOLVER can report success for a matrix with NaN. One block, with kReductionBytes, turns an
/// `info` of 0 into 1 unless the factor's diagonal is finite and positive. Any other entry that is
/// not finite reaches a later one on the diagonal.
struct CheckFactor {
  DenseMatrix factor;
  int* info;

  static Kernel<CheckFactor> kernel();
};

}  // namespace jetpinn::cuda
