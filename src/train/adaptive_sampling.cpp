#include "train/adaptive_sampling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

namespace jetpinn::train {
namespace {

/// They sum to nearly `count`, and none is above 1.
std::vector<double> chances(std::span<const double> squares, std::size_t count) {
  const double mean =
      std::reduce(squares.begin(), squares.end()) / static_cast<double>(squares.size());
  std::vector<double> chance(squares.size(), 1);
  for (std::size_t i = 0; mean > 0 && std::isfinite(mean) && i < squares.size(); ++i) {
    chance[i] += 2 * squares[i] / mean;
  }
  constexpr int kRounds = 3;  // each hands what the cap takes to the other points
  for (int round = 0; round < kRounds; ++round) {
    const double factor = static_cast<double>(count) / std::reduce(chance.begin(), chance.end());
    for (double& each : chance) each = std::min(each * factor, 1.0);
  }
  return chance;
}

}  // namespace

std::vector<std::uint32_t> curve_order(const ir::Points& pool, int axes) {
  const int bits = std::max(1, static_cast<int>(std::bit_width(pool.count)) / axes);
  const int sorted_axes = std::min(axes, static_cast<int>(std::bit_width(pool.count)));
  std::vector<std::uint32_t> spread(1U << bits);
  for (std::uint32_t cell = 1; cell < spread.size(); ++cell) {
    spread[cell] = spread[cell / 2] << sorted_axes | (cell & 1);
  }
  const auto cells = static_cast<double>(spread.size());
  std::vector<std::uint32_t> keys(pool.count);
  for (int axis = 0; axis < sorted_axes; ++axis) {
    const double* scaled = pool.values.data() + axis * pool.count;
    for (std::size_t i = 0; i < pool.count; ++i) {
      const double cell = std::clamp((scaled[i] + 1) / 2 * cells, 0.0, cells - 1);
      keys[i] |= spread[static_cast<std::size_t>(cell)] << axis;
    }
  }
  std::vector<std::uint32_t> starts((1U << bits * sorted_axes) + 1);
  for (const std::uint32_t key : keys) ++starts[key + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> order(pool.count);
  for (std::uint32_t i = 0; i < pool.count; ++i) order[starts[keys[i]]++] = i;
  return order;
}

Selection select_points(const ir::Points& pool, int axes, std::span<const double> squares,
                        std::size_t count, std::int64_t batch) {
  const double offset = std::fmod(static_cast<double>(batch) * std::numbers::phi, 1);
  const std::vector<double> chance = chances(squares, count);
  const double spacing = std::reduce(chance.begin(), chance.end()) / static_cast<double>(count);
  const std::vector<std::uint32_t> order = curve_order(pool, axes);
  Selection selection{{count, 1, {}}, {}, {}};
  std::size_t at = 0;
  double reached = chance[order[0]];
  for (std::size_t k = 0; k < count; ++k) {
    while (reached <= (static_cast<double>(k) + offset) * spacing && at + 1 < order.size()) {
      reached += chance[order[++at]];
    }
    selection.indices.push_back(order[at]);
    selection.weights.push_back(spacing / (chance[order[at]] * static_cast<double>(pool.count)));
  }
  selection.points.values.reserve(pool.values.size() / pool.count * count);
  for (std::size_t first = 0; first < pool.values.size(); first += pool.count) {
    for (const std::size_t index : selection.indices) {
      selection.points.values.push_back(pool.values[first + index]);
    }
  }
  return selection;
}

}  // namespace jetpinn::train
