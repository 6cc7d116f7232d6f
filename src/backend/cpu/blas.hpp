#pragma once

#include "kernels/cpu/kernels.hpp"

namespace jetpinn::backend {

template <class Real>
cpu::Gemm<Real> blas_gemm();

/// While one exists, BLAS stays on the calling thread: the workers already fill the cores.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();
};

/// Held around each call of BLAS, and never twice by one thread. OpenBLAS has buffers for only so
/// many callers at once, and beyond that it prints a warning or ends the process.
class BlasTurn {
 public:
  /// How many can exist at once; a further one waits.
  static int most();

  BlasTurn();
  BlasTurn(const BlasTurn&) = delete;
  BlasTurn& operator=(const BlasTurn&) = delete;
  ~BlasTurn();
};

}  // namespace jetpinn::backend
