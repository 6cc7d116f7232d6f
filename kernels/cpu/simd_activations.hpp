#pragma once

// The functions that networks live on, inline and without branches.

#ifdef __AVX512F__
#include <immintrin.h>
#endif

#include <numbers>

#include "kernels/cpu/simd.hpp"

namespace jetpinn::cpu::JETPINN_ISA {

template <class Real>
using Bits =
    Vector<std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>, Simd<Real>::kLanes>;

template <class Real>
JETPINN_INLINE Bits<Real> bits_of(Simd<Real> x) {
  return reinterpret_cast<Bits<Real>>(x.raw);
}

template <class Real>
JETPINN_INLINE Simd<Real> from_bits(Bits<Real> bits) {
  return Simd<Real>(reinterpret_cast<typename Simd<Real>::Raw>(bits));
}

/// Adding this rounds to a whole number, and leaves that number in the low bits.
template <class Real>
inline constexpr double kRounder = sizeof(Real) == 4 ? 0x1.8p23 : 0x1.8p52;

/// NaN passes.
template <class Real>
JETPINN_INLINE Simd<Real> clamp(Simd<Real> x, Simd<Real> bound) {
#ifdef __AVX512F__
  // One instruction for each side, and no trip through a mask register.
  if constexpr (sizeof(Real) == 4) {
    return Simd<Real>(
        _mm512_maskz_max_ps(-1, -bound.raw, _mm512_maskz_min_ps(-1, bound.raw, x.raw)));
  } else {
    return Simd<Real>(
        _mm512_maskz_max_pd(-1, -bound.raw, _mm512_maskz_min_pd(-1, bound.raw, x.raw)));
  }
#else
  x = select(bound < x, bound, x);
  return select(x < -bound, -bound, x);
#endif
}

/// With x = n ln(2)/2 + h and s = 2ⁿ, the addition formula gives
///   tanh x = ((s - 1) + (s + 1) tanh h) / ((s + 1) + (s - 1) tanh h).
/// For |h| ≤ ln(2)/4 a short piece p/q of Lambert's continued fraction is tanh h to rounding, and
/// its division merges with this one.
template <class Real>
JETPINN_INLINE Simd<Real> tanh(Simd<Real> x) {
  using Lane = Simd<Real>;
  constexpr bool kSingle = sizeof(Real) == 4;
  x = clamp(x, Lane(20));

  const Lane rounder(kRounder<Real> + (kSingle ? 127 : 1023));  // with the exponent's bias
  const Lane shifted = x * Lane(2 / std::numbers::ln2) + rounder;
  const Lane h = x - (shifted - rounder) * Lane(std::numbers::ln2 / 2);
  const Lane s = from_bits<Real>(bits_of(shifted) << (kSingle ? 23 : 52));

  const Lane h2 = h * h;
  const Lane p = h * (kSingle ? Lane(15) + h2 : Lane(10395) + h2 * (Lane(1260) + Lane(21) * h2));
  const Lane q =
      kSingle ? Lane(15) + Lane(6) * h2 : Lane(10395) + h2 * (Lane(4725) + h2 * (Lane(210) + h2));
  const Lane below = s - Lane(1);
  const Lane above = s + Lane(1);
  return (below * q + above * p) / (above * q + below * p);
}

// Only a fused multiply-add subtracts a large multiple of π/2 without rounding it.
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)

/// a b + c with one rounding. A compiler need not fuse the operators, and under a sanitizer does
/// not.
template <class Real>
JETPINN_INLINE Simd<Real> fused(Simd<Real> a, Simd<Real> b, Simd<Real> c) {
  for (int i = 0; i < Simd<Real>::kLanes; ++i) {
    if constexpr (sizeof(Real) == 4) {
      c.raw[i] = __builtin_fmaf(a.raw[i], b.raw[i], c.raw[i]);
    } else {
      c.raw[i] = __builtin_fma(a.raw[i], b.raw[i], c.raw[i]);
    }
  }
  return c;
}

/// The terms ±square^k / (Power + 2k)! of the sine's or cosine's series, up to the power Last.
template <int Power, int Last, class Real>
JETPINN_INLINE Simd<Real> taylor_tail(Simd<Real> square) {
  constexpr double kCoefficient = [] {
    double factorial = 1;
    for (int k = 2; k <= Power; ++k) factorial *= k;
    return (Power / 2 % 2 == 0 ? 1 : -1) / factorial;
  }();
  if constexpr (Power + 2 > Last) {
    return Simd<Real>(kCoefficient);
  } else {
    return Simd<Real>(kCoefficient) + square * taylor_tail<Power + 2, Last>(square);
  }
}

/// With x = n π/2 + r, from the series at r. The absolute error is a rounding or two until x's own
/// last digit is worth a good part of a radian; beyond that the results only stay bounded.
template <class Real>
JETPINN_INLINE math::SineAndCosine<Simd<Real>> sine_and_cosine(Simd<Real> x) {
  using Lane = Simd<Real>;
  constexpr bool kSingle = sizeof(Real) == 4;
  constexpr double kHalfPi = std::numbers::pi / 2;
  constexpr double kHalfPiError = 6.123233995736766e-17;  // π/2 - kHalfPi
  constexpr auto kHigh = static_cast<Real>(kHalfPi);
  const Lane shifted = x * Lane(1 / kHalfPi) + Lane(kRounder<Real>);
  const Lane n = shifted - Lane(kRounder<Real>);
  const Lane rough = fused(n, Lane(-kHigh), x);
  const Lane r = clamp(rough - n * Lane(kHalfPi - kHigh + kHalfPiError), Lane(1));

  constexpr int kLast = kSingle ? 10 : 17;
  const Lane square = r * r;
  const Bits<Real> sine = bits_of(r + r * square * taylor_tail<3, kLast>(square));
  const Bits<Real> cosine = bits_of(taylor_tail<0, kLast>(square));

  // An odd n swaps the two, and bit 1 of n and of n + 1 gives their signs.
  constexpr int kSignBit = 8 * sizeof(Real) - 1;
  const Bits<Real> turns = bits_of(shifted);
  const Bits<Real> swap = (sine ^ cosine) & -(turns & 1);
  return {from_bits<Real>(sine ^ swap ^ (turns >> 1 << kSignBit)),
          from_bits<Real>(cosine ^ swap ^ ((turns + 1) >> 1 << kSignBit))};
}

#endif

}  // namespace jetpinn::cpu::JETPINN_ISA
