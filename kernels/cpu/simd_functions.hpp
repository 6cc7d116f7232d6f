#pragma once

// The scalar functions on SIMD lanes: beside the activations' own, the common ones from glibc's
// vector library, and the rest one lane at a time.

#include "kernels/cpu/simd_activations.hpp"

namespace jetpinn::cpu::JETPINN_ISA {

template <class Real>
JETPINN_INLINE Simd<Real> gather(const Real* entries, int count, Simd<Real> index) {
  for (int i = 0; i < Simd<Real>::kLanes; ++i) {
    index.raw[i] = math::gather<Real>(entries, count, index.raw[i]);
  }
  return index;
}

template <class Real, class Function>
JETPINN_INLINE Simd<Real> each_number(Simd<Real> x, Function function) {
  for (int i = 0; i < Simd<Real>::kLanes; ++i) x.raw[i] = function(x.raw[i]);
  return x;
}

#define JETPINN_SCALAR_FUNCTION(name)            \
  template <class Real>                          \
  JETPINN_INLINE Simd<Real> name(Simd<Real> x) { \
    return JETPINN_LIBM(name, x);                \
  }

// The symbols' prefixes are those of the x86-64 vector function ABI.
#if defined(__GLIBC__) && defined(__AVX512F__)
#define JETPINN_FLOAT_ABI "_ZGVeN16v_"
#define JETPINN_DOUBLE_ABI "_ZGVeN8v_"
#elif defined(__GLIBC__) && defined(__AVX2__)
#define JETPINN_FLOAT_ABI "_ZGVdN8v_"
#define JETPINN_DOUBLE_ABI "_ZGVdN4v_"
#endif

#ifdef JETPINN_FLOAT_ABI
#define JETPINN_LIBMVEC(name, Real, symbol)                                    \
  [[gnu::const]] Simd<Real>::Raw mvec_##name(Simd<Real>::Raw) __asm__(symbol); \
  JETPINN_INLINE Simd<Real> name(Simd<Real> x) { return Simd<Real>(mvec_##name(x.raw)); }
#define JETPINN_VECTOR_FUNCTION(name)                       \
  JETPINN_LIBMVEC(name, float, JETPINN_FLOAT_ABI #name "f") \
  JETPINN_LIBMVEC(name, double, JETPINN_DOUBLE_ABI #name)
#else
#define JETPINN_VECTOR_FUNCTION(name) JETPINN_SCALAR_FUNCTION(name)
#endif

JETPINN_VECTOR_FUNCTION(sin)
JETPINN_VECTOR_FUNCTION(cos)
JETPINN_VECTOR_FUNCTION(exp)
JETPINN_VECTOR_FUNCTION(log)

// The compiler turns the first two back into single instructions.
JETPINN_SCALAR_FUNCTION(sqrt)
JETPINN_SCALAR_FUNCTION(fabs)
JETPINN_SCALAR_FUNCTION(floor)

template <class Real>
JETPINN_INLINE Simd<Real> lane_by_lane(double (*function)(double, double), Simd<Real> a,
                                       Simd<Real> b) {
  for (int i = 0; i < Simd<Real>::kLanes; ++i) {
    a.raw[i] = static_cast<Real>(function(a.raw[i], b.raw[i]));
  }
  return a;
}

template <class Real>
JETPINN_INLINE Simd<Real> pow(Simd<Real> base, Simd<Real> exponent) {
  return lane_by_lane(::pow, base, exponent);
}

template <class Real>
JETPINN_INLINE Simd<Real> atan2(Simd<Real> y, Simd<Real> x) {
  return lane_by_lane(::atan2, y, x);
}

}  // namespace jetpinn::cpu::JETPINN_ISA
