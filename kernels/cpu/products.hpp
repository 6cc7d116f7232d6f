#pragma once

// A dense layer's three matrix products on a tile, blocked for the registers. Weights are
// broadcast straight from the parameter vector, so nothing is packed and any width works.

#include <utility>

#include "kernels/cpu/simd.hpp"

namespace jetpinn::cpu::JETPINN_ISA {

// AVX-512 has 32 registers, and the others 16.
inline constexpr int kBlockRows = 6;
inline constexpr int kBlockVectors = kVectorBytes == 64 ? 4 : 2;
inline constexpr int kOuterRows = kVectorBytes == 64 ? 6 : 3;
inline constexpr int kOuterColumns = 4;

/// Rows of `vectors` vectors, `stride` vectors apart.
template <class Real>
struct Rows {
  Simd<Real>* first;
  int stride;
  int vectors;

  JETPINN_INLINE Simd<Real>* operator[](int row) const {
    return first + static_cast<std::ptrdiff_t>(row) * stride;
  }
};

template <int N>
using Size = std::integral_constant<int, N>;

template <int Largest, class Visit>
JETPINN_INLINE void with_size(int size, Visit visit) {
  if (size == Largest) return visit(Size<Largest>{});
  if constexpr (Largest > 1) with_size<Largest - 1>(size, visit);
}

/// Calls `visit(first, Size<n>)` on near-equal blocks: a short last one would idle the registers.
template <int Largest, class Visit>
JETPINN_INLINE void for_each_block(int count, Visit visit) {
  const int blocks = (count + Largest - 1) / Largest;
  const int spare = count % blocks;
  const int smaller = count / blocks;
  for (int block = 0, first = 0; block < blocks; ++block) {
    const int size = smaller + (block < spare ? 1 : 0);
    with_size<Largest>(size, [&](auto known) { visit(first, known); });
    first += size;
  }
}

template <int M, int N, bool Transposed, class Real>
[[gnu::noinline]] void product_block(const Real* weights, std::ptrdiff_t fan_in, int depth,
                                     const Simd<Real>* in, Simd<Real>* out, std::ptrdiff_t stride,
                                     bool accumulate) {
  using Lane = Simd<Real>;
  Lane sums[M][N];
  JETPINN_UNROLL
  for (int i = 0; i < M; ++i) {
    JETPINN_UNROLL
    for (int j = 0; j < N; ++j) sums[i][j] = accumulate ? out[i * stride + j] : Lane(0);
  }
  do {
    JETPINN_UNROLL
    for (int i = 0; i < M; ++i) {
      const Lane weight(weights[Transposed ? i : i * fan_in]);
      JETPINN_UNROLL
      for (int j = 0; j < N; ++j) sums[i][j] += weight * in[j];
    }
    weights += Transposed ? fan_in : 1;
    in += stride;
  } while (--depth > 0);
  JETPINN_UNROLL
  for (int i = 0; i < M; ++i) {
    JETPINN_UNROLL
    for (int j = 0; j < N; ++j) out[i * stride + j] = sums[i][j];
  }
}

/// out = W in, or Wᵀ in, for W of width × fan_in.
template <bool Transposed, class Real>
void product(const Real* weights, int width, int fan_in, Rows<Real> in, Rows<Real> out,
             bool accumulate) {
  for_each_block<kBlockVectors>(in.vectors, [&](int column, auto n) {
    for_each_block<kBlockRows>(Transposed ? fan_in : width, [&](int row, auto m) {
      product_block<m.value, n.value, Transposed>(
          weights + (Transposed ? row : row * fan_in), fan_in, Transposed ? width : fan_in,
          in[0] + column, out[row] + column, in.stride, accumulate);
    });
  });
}

/// In each group of 2·Span lanes, the first half sums a's two halves and the second half b's.
template <int Span, class Real, int... I>
JETPINN_INLINE Simd<Real> fold(Simd<Real> a, Simd<Real> b, std::integer_sequence<int, I...>) {
  constexpr int kB = sizeof...(I);
  return Simd<Real>(__builtin_shufflevector(a.raw, b.raw, ((I & Span) ? kB + I - Span : I)...) +
                    __builtin_shufflevector(a.raw, b.raw, ((I & Span) ? kB + I : I + Span)...));
}

/// Lane i of the result is the sum of the lanes of `vectors[i]`, for i below Count.
template <int Count, int Span, class Real>
JETPINN_INLINE Simd<Real> sum_each(const Simd<Real>* vectors) {
  if constexpr (Span == 1) {
    return vectors[0];
  } else {
    constexpr int kHalf = Span / 2;
    const Simd<Real> low = sum_each<Count, kHalf>(vectors);
    Simd<Real> high = low;
    if constexpr (Count > kHalf) high = sum_each<Count - kHalf, kHalf>(vectors + kHalf);
    return fold<kHalf>(low, high, std::make_integer_sequence<int, Simd<Real>::kLanes>{});
  }
}

template <int Count, class Real>
JETPINN_INLINE void store_sums(const Simd<Real>* vectors, Real* sums) {
  constexpr int kLanes = Simd<Real>::kLanes;
  *as_vectors(sums) = sum_each<Count, kLanes>(vectors);
  if constexpr (Count > kLanes) store_sums<Count - kLanes>(vectors + kLanes, sums + kLanes);
}

template <int M, int N, class Real>
[[gnu::noinline]] void outer_block(const Simd<Real>* bar, const Simd<Real>* in,
                                   std::ptrdiff_t stride, int vectors, Real* gradient,
                                   std::ptrdiff_t fan_in) {
  using Lane = Simd<Real>;
  Lane products[M * N];
  JETPINN_UNROLL
  for (int k = 0; k < M * N; ++k) products[k] = Lane(0);
  do {
    JETPINN_UNROLL
    for (int j = 0; j < N; ++j) {
      JETPINN_UNROLL
      for (int i = 0; i < M; ++i) products[i * N + j] += bar[i * stride] * in[j * stride];
    }
    ++bar;
    ++in;
  } while (--vectors > 0);
  alignas(Lane) Real sums[M * N + Lane::kLanes];
  store_sums<M * N>(products, sums);
  JETPINN_UNROLL
  for (int i = 0; i < M; ++i) {
    Vector<Real, N> total;
    Vector<Real, N> part;
    __builtin_memcpy(&total, gradient + i * fan_in, sizeof total);
    __builtin_memcpy(&part, sums + i * N, sizeof part);
    total += part;
    __builtin_memcpy(gradient + i * fan_in, &total, sizeof total);
  }
}

/// gradient += bar inᵀ, for a gradient of width × fan_in.
template <class Real>
void outer_product(Rows<Real> bar, Rows<Real> in, int width, int fan_in, Real* gradient) {
  for_each_block<kOuterRows>(width, [&](int row, auto m) {
    int column = 0;
    const auto take = [&](auto n) {
      for (; column + n.value <= fan_in; column += n.value) {
        outer_block<m.value, n.value>(bar[row], in[column], in.stride, in.vectors,
                                      gradient + row * fan_in + column, fan_in);
      }
    };
    take(Size<kOuterColumns>{});
    take(Size<2>{});
    take(Size<1>{});
  });
}

}  // namespace jetpinn::cpu::JETPINN_ISA
