#include "kernels/cuda/steps.hpp"

#include <cstring>
#include <type_traits>

#include "kernels/cuda/block.cuh"

namespace jetpinn::cuda {
namespace {

__global__ void __launch_bounds__(kThreads) begin_steps(const BeginSteps arguments) {
  const std::int64_t step = arguments.first + thread_index();
  arguments.table.draws[thread_index()] = step / arguments.steps_per_batch;
  arguments.table.factors[thread_index()] = math::adam_factors(arguments.learning_rate, step);
  if (thread_index() == 0) *arguments.table.rule = arguments.rule;
}

/// The magnitudes of the nonzero entries in the weight matrices of one term's gradient.
template <class Real>
struct Magnitudes {
  const Real* gradient;
  const Extent* matrices;
  int matrix_count;

  /// Visits this thread's share of one matrix.
  template <class Visit>
  __device__ __forceinline__ void for_each_in(int matrix, Visit visit) const {
    const Extent extent = matrices[matrix];
#pragma unroll 4
    for (int i = thread_index(); i < extent.size; i += kThreads) {
      const Real magnitude = math::fabs(gradient[extent.first + i]);
      if (magnitude != 0) visit(magnitude);
    }
  }

  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    for (int matrix = 0; matrix < matrix_count; ++matrix) for_each_in(matrix, visit);
  }
};

template <class Real>
__device__ __forceinline__ double largest(const Magnitudes<Real>& magnitudes) {
  const auto larger_or_nan = [](double a, double b) { return a > b || std::isnan(a) ? a : b; };
  double own = 0;
  magnitudes.for_each([&](Real magnitude) { own = larger_or_nan(own, magnitude); });
  return block_reduce(own, larger_or_nan);
}

template <class Real>
__device__ __forceinline__ double mean_of_means(const Magnitudes<Real>& magnitudes) {
  double means = 0;
  int measured = 0;
  for (int matrix = 0; matrix < magnitudes.matrix_count; ++matrix) {
    double sum = 0;
    double count = 0;
    magnitudes.for_each_in(matrix, [&](Real magnitude) {
      sum += magnitude;
      ++count;
    });
    count = block_sum(count);
    if (count == 0) continue;
    means += block_sum(sum) / count;
    ++measured;
  }
  return measured == 0 ? 0 : means / measured;
}

template <class To, class From>
__device__ __forceinline__ To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

/// Radix selection: positive numbers sort as their bits do, so each round counts the values of
/// the next byte among the entries that match so far. Integer atomics give the same counts in
/// any order.
template <class Real>
__device__ __forceinline__ double quantile(const Magnitudes<Real>& magnitudes,
                                           const math::AnnealingRule& rule) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr int kBytes = Anneal<Real>::kRounds;
  int* counts = shared_at<int>(kReductionBytes);  // [byte][value]
  for (int i = thread_index(); i < kBytes * kRadix; i += kThreads) counts[i] = 0;

  double own = 0;
  magnitudes.for_each([&](Real /*unused*/) { ++own; });
  const auto total = static_cast<int>(block_sum(own));  // its barriers publish the zeros too
  if (total == 0) return 0;

  int rank = math::quantile_rank(rule, total);
  Bits prefix = 0;
  for (int byte = kBytes - 1; byte >= 0; --byte, counts += kRadix) {
    magnitudes.for_each([&](Real magnitude) {
      const Bits leading = same_bits<Bits>(magnitude) >> (8 * byte);
      if (leading / kRadix == prefix) atomicAdd(counts + leading % kRadix, 1);
    });
    __syncthreads();
    int value = 0;
    for (; value < kRadix - 1 && rank >= counts[value]; ++value) rank -= counts[value];
    prefix = prefix * kRadix + value;
  }
  return same_bits<Real>(prefix);
}

template <class Real>
__global__ void __launch_bounds__(kThreads, 1) anneal(const Anneal<Real> arguments) {
  const auto magnitudes_of = [&](std::int64_t term) {
    return Magnitudes<Real>{arguments.gradients + term * arguments.length, arguments.matrices,
                            arguments.matrix_count};
  };
  const math::AnnealingRule rule = *arguments.rule;
  const int term = block_index() + 1;
  const double reference = largest(magnitudes_of(0));
  const double statistic = rule.statistic == math::Statistic::Mean
                               ? mean_of_means(magnitudes_of(term))
                               : quantile(magnitudes_of(term), rule);
  double& multiplier = arguments.multipliers[term];
  if (thread_index() == 0) multiplier = math::anneal(rule, multiplier, reference, statistic);
}

}  // namespace

Kernel<BeginSteps> BeginSteps::kernel() { return begin_steps; }

template <class Real>
Kernel<Anneal<Real>> Anneal<Real>::kernel() const {
  return anneal<Real>;
}

template struct Anneal<float>;
template struct Anneal<double>;

}  // namespace jetpinn::cuda
