#pragma once

// The gated network's mix of two encoders: (1 - z) u + z v, computed as u + z (v - u).

#include "kernels/math/jet.hpp"

namespace jetpinn::math {

template <class Lane>
struct Difference {
  Strided<Lane> minuend;
  Strided<Lane> subtrahend;

  JETPINN_INLINE Lane operator[](int c) const { return minuend[c] - subtrahend[c]; }
};

/// Where an operand's adjoint goes. The first of several readers to reach it overwrites.
template <class Lane>
struct AdjointSink {
  Strided<Lane> bar;
  bool accumulate;

  JETPINN_INLINE void operator()(int c, Lane adjoint) const {
    bar[c] = accumulate ? bar[c] + adjoint : adjoint;
  }
};

template <class Real, class Lane>
JETPINN_INLINE void blend_forward(const JetShape<Real>& shape, Strided<Lane> z, Strided<Lane> u,
                                  Strided<Lane> v, Strided<Lane> out) {
  multiply(shape, StoredJet<Lane, Strided<Lane>>(z), StoredJet<Lane, Difference<Lane>>({v, u}),
           [&](int c, Lane product) JETPINN_LAMBDA { out[c] = u[c] + product; });
}

template <class Real, class Lane>
JETPINN_INLINE void blend_backward(const JetShape<Real>& shape, Strided<Lane> z, Strided<Lane> u,
                                   Strided<Lane> v, Strided<Lane> bar, AdjointSink<Lane> z_bar,
                                   AdjointSink<Lane> u_bar, AdjointSink<Lane> v_bar) {
  multiply_transposed(shape, StoredJet<Lane, Difference<Lane>>({v, u}), bar, z_bar);
  multiply_transposed(shape, StoredJet<Lane, Strided<Lane>>(z), bar,
                      [&](int c, Lane adjoint) JETPINN_LAMBDA {
                        v_bar(c, adjoint);
                        u_bar(c, bar[c] - adjoint);
                      });
}

}  // namespace jetpinn::math
