#pragma once

// The mathematics in this folder is written over a *lane*: one point's number in a CUDA thread
// (float or double), or several points' numbers in a SIMD register. A lane has the arithmetic
// operators, comparisons, `select` and the functions below. SIMD lanes bring their own overloads.

#include <cmath>

// Forced, so that no copy compiled for one instruction set is shared with another at link time.
#ifdef __CUDACC__
#define JETPINN_INLINE __host__ __device__ __forceinline__
#define JETPINN_LAMBDA
#define JETPINN_UNROLL _Pragma("unroll")
#else
#define JETPINN_INLINE inline __attribute__((always_inline))
#define JETPINN_LAMBDA __attribute__((always_inline))
#define JETPINN_UNROLL _Pragma("GCC unroll 32")
#endif

namespace jetpinn::math {

using std::atan2, std::cos, std::exp, std::fabs, std::floor, std::log, std::pow, std::sin;
using std::sqrt, std::tanh;

template <class Real, class Function>
JETPINN_INLINE Real each_number(Real x, Function function) {
  return function(x);
}

/// A function of the C library, on each number of a lane. It goes by its C names, since <cmath>'s
/// inline overloads are shared at link time.
#define JETPINN_LIBM(name, lane)                     \
  each_number(lane, [](auto number) JETPINN_LAMBDA { \
    if constexpr (sizeof number == sizeof(float)) {  \
      return ::name##f(number);                      \
    } else {                                         \
      return ::name(number);                         \
    }                                                \
  })

template <class Real>
JETPINN_INLINE Real select(bool test, Real if_true, Real if_false) {
  return test ? if_true : if_false;
}

template <class Lane>
struct SineAndCosine {
  Lane sine;
  Lane cosine;
};

template <class Lane>
JETPINN_INLINE SineAndCosine<Lane> sine_and_cosine(Lane x) {
  return {sin(x), cos(x)};
}

/// The entry at `index`, rounded down and clamped. NaN stays NaN.
template <class Real>
JETPINN_INLINE Real gather(const Real* entries, int count, Real index) {
  if (index < Real(1)) return entries[0];
  if (index < Real(count - 1)) return entries[static_cast<int>(index)];
  return Real(0) < index ? entries[count - 1] : index;
}

/// Lanes a fixed distance apart: the components of one neuron's jet, or a program's registers.
template <class Lane>
struct Strided {
  Lane* first;
  int stride;

  JETPINN_INLINE Lane& operator[](int index) const { return first[index * stride]; }
};

}  // namespace jetpinn::math
