#pragma once

// factor · a + b: a recurrent layer's update, or without b a scaled copy.

#include "kernels/math/blend.hpp"

namespace jetpinn::math {

template <class Lane>
JETPINN_INLINE void add_forward(int components, Lane factor, Strided<Lane> a, bool has_b,
                                Strided<Lane> b, Strided<Lane> out) {
  for (int c = 0; c < components; ++c) out[c] = has_b ? factor * a[c] + b[c] : factor * a[c];
}

template <class Lane>
JETPINN_INLINE void add_backward(int components, Lane factor, Strided<Lane> bar,
                                 AdjointSink<Lane> a_bar, bool has_b, AdjointSink<Lane> b_bar) {
  for (int c = 0; c < components; ++c) {
    const Lane adjoint = bar[c];
    a_bar(c, factor * adjoint);
    if (has_b) b_bar(c, adjoint);
  }
}

}  // namespace jetpinn::math
