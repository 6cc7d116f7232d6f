#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/model.hpp"

namespace jetpinn::train {

inline constexpr std::size_t kPoolFactor = 8;  // a pool's size over that of its selection

/// The points by their cells along Morton's curve through the first `axes` columns. It has about as
/// many cells as points.
std::vector<std::uint32_t> curve_order(const ir::Points& pool, int axes);

struct Selection {
  ir::Points points;
  std::vector<std::size_t> indices;  // in the pool
  /// By point. With these, a sum over the selection estimates the mean over the pool.
  std::vector<double> weights;
};

/// Keeps `count` points of a larger pool, each with a chance that rises with its squared residual.
/// The choice is systematic along a space-filling curve through the first `axes` columns, so it
/// leaves no gaps. `batch` shifts it along that curve.
Selection select_points(const ir::Points& pool, int axes, std::span<const double> squares,
                        std::size_t count, std::int64_t batch);

}  // namespace jetpinn::train
