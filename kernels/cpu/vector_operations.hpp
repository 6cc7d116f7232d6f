#pragma once

// The optimisers' work on parameter vectors. Sizes and ranges are multiples of kAlignment bytes.

#include "kernels/cpu/kernels.hpp"
#include "kernels/cpu/simd_functions.hpp"

namespace jetpinn::cpu::JETPINN_ISA {

template <class Real>
void collect(Real* const* parts, int count, std::size_t first, std::size_t end, Real* out) {
  for (std::size_t at = first; at < end; at += Simd<Real>::kLanes) {
    Simd<Real> sum(0);
    for (int part = 0; part < count; ++part) {
      sum += *as_vectors(parts[part] + at);
      *as_vectors(parts[part] + at) = Simd<Real>(0);
    }
    *as_vectors(out + at) = sum;
  }
}

template <class Real>
void adam(const math::AdamFactors& shared_factors, std::size_t first, std::size_t end,
          const Real* gradient, Real* mean, Real* mean_square, Real* parameters) {
  const math::AdamFactors factors = shared_factors;
  for (std::size_t at = first; at < end; at += Simd<Real>::kLanes) {
    math::adam_update(factors, *as_vectors(gradient + at), *as_vectors(mean + at),
                      *as_vectors(mean_square + at), *as_vectors(parameters + at));
  }
}

/// One cache line of a vector, in double.
template <class Real>
struct WideLine {
  static constexpr int kEntries = kAlignment / sizeof(Real);
  static constexpr int kLanes = Simd<double>::kLanes;
  static constexpr int kVectors = kEntries / kLanes;
  using Narrow [[gnu::may_alias]] = Vector<Real, kLanes>;

  static JETPINN_INLINE Simd<double> load(const Real* line, int vector) {
    const auto narrow = reinterpret_cast<const Narrow*>(line)[vector];
    return Simd<double>(__builtin_convertvector(narrow, Simd<double>::Raw));
  }
  static JETPINN_INLINE void store(Real* line, int vector, Simd<double> wide) {
    reinterpret_cast<Narrow*>(line)[vector] = __builtin_convertvector(wide.raw, Narrow);
  }
};

template <class Real>
double dot(const Real* a, const Real* b, std::size_t size) {
  using Line = WideLine<Real>;
  Simd<double> sums[Line::kVectors] = {};
  for (std::size_t at = 0; at < size; at += Line::kEntries) {
    JETPINN_UNROLL
    for (int v = 0; v < Line::kVectors; ++v) {
      sums[v] += Line::load(a + at, v) * Line::load(b + at, v);
    }
  }
  for (int v = 1; v < Line::kVectors; ++v) sums[0] += sums[v];
  return sum_lanes(sums[0]);
}

template <class Real>
void combine(const Real* const* vectors, const double* factors, int count, std::size_t first,
             std::size_t end, Real* out) {
  using Line = WideLine<Real>;
  constexpr std::size_t kChunk = 512;  // entries; their sums stay in the nearest cache
  for (std::size_t start = first; start < end; start += kChunk) {
    const int size = static_cast<int>(end - start < kChunk ? end - start : kChunk) / Line::kLanes;
    Simd<double> sums[kChunk / Line::kLanes] = {};
    for (int k = 0; k < count; ++k) {
      const Simd<double> factor(factors[k]);
      const Real* chunk = vectors[k] + start;
      for (int v = 0; v < size; ++v) sums[v] += factor * Line::load(chunk, v);
    }
    for (int v = 0; v < size; ++v) Line::store(out + start, v, sums[v]);
  }
}

}  // namespace jetpinn::cpu::JETPINN_ISA
