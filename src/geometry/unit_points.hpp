#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace jetpinn::geometry {

enum class Method { Random, LatinHypercube, Sobol };

/// A counter-based stream of random numbers. Other arguments give an independent one, at no cost.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream, std::uint64_t batch)
      : key_{seed, stream}, batch_(batch) {}

  std::uint64_t bits() {
    if (used_ == block_.size()) refill();
    return block_[used_++];
  }

  /// Strictly between 0 and 1.
  double uniform();

 private:
  void refill();

  std::array<std::uint64_t, 2> key_;
  std::uint64_t batch_;
  std::uint64_t blocks_ = 0;
  std::array<std::uint64_t, 4> block_{};
  std::size_t used_ = block_.size();
};

/// One coordinate of a set of points in the open unit cube. Sobol points are the start of the
/// sequence under a random digital shift, which keeps their evenness.
class UnitCoordinate {
 public:
  UnitCoordinate(Method method, int dimension, Random& random);

  /// The next points' values. A Latin hypercube is stratified within each call.
  void fill(std::span<double> values, Random& random);

 private:
  Method method_;
  int dimension_;
  std::uint64_t index_ = 0;
  std::uint64_t state_;
};

}  // namespace jetpinn::geometry
