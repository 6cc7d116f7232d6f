#include "report/slices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/mesh/grid_lines.hpp"

namespace jetpinn::report {
namespace {

constexpr std::size_t kCurvesInFamily = 5;
constexpr std::size_t kMostFamilies = 4;
constexpr std::size_t kMapsInRow = 4;
constexpr std::size_t kMostRows = 2;
constexpr double kMostOnCurve = 1201;
constexpr double kMostInFamily = 397;  // on each curve
constexpr double kMostOnSide = 400;

Sweep dense(const Extent& extent, int axis, double count, const Allowance& allowance) {
  const problem::Axis& own = extent.axes()[axis];
  if (own.is_time()) count = std::min(count, static_cast<double>(allowance.times));
  return {axis, even_lines(own, static_cast<std::size_t>(count))};
}

/// The faces of space are left out, as they show only the conditions.
Sweep sparse(const Extent& extent, int axis, std::size_t count) {
  const double inset = extent.axes()[axis].is_space() ? 0.5 : 0;
  Sweep sweep{axis, {}};
  for (std::size_t k = 0; k < count; ++k) {
    const double share =
        (static_cast<double>(k) + inset) / (static_cast<double>(count) - 1 + 2 * inset);
    sweep.values.push_back(extent.round_value(axis, share));
  }
  return sweep;
}

Slice family(const Extent& extent, const Point& through, int across, int other, double points,
             const Allowance& allowance) {
  return {false, through,
          dense(extent, across, std::min(kMostInFamily, points / kCurvesInFamily), allowance),
          sparse(extent, other, kCurvesInFamily)};
}

/// Pixels are square in space. Fronts are sharper in space than in time.
Slice map(const Extent& extent, const Point& through, int across, int up, double points,
          const Allowance& allowance) {
  const problem::Axis& x = extent.axes()[across];
  const double aspect =
      x.is_time() ? 0.6 : std::clamp(x.half_length() / extent.axes()[up].half_length(), 1. / 6, 6.);
  const double columns = std::min(kMostOnSide, std::sqrt(points * aspect));
  return {true, through, dense(extent, across, columns, allowance),
          dense(extent, up, std::min(kMostOnSide, points / columns), allowance)};
}

std::vector<Slice> rows_of_maps(const Extent& extent, const std::vector<int>& axes,
                                const Point& through, const Allowance& allowance) {
  std::vector<int> varied(axes.begin() + 2, axes.end());
  std::stable_partition(varied.begin(), varied.end(),
                        [&](int axis) { return extent.axes()[axis].is_time(); });
  varied.resize(std::min(varied.size(), kMostRows));
  const std::size_t count = kMapsInRow / varied.size();
  const double points = static_cast<double>(allowance.points) * 1.5 / kMapsInRow;
  std::vector<Slice> slices;
  for (const int axis : varied) {
    for (const double value : sparse(extent, axis, count).values) {
      slices.push_back(map(extent, through, axes[0], axes[1], points, allowance));
      slices.back().through[axis] = value;
    }
  }
  return slices;
}

}  // namespace

void Slice::append_points(std::vector<double>& points) const {
  Point point = through;
  for (const double row : other.values) {
    if (other.axis != Sweep::kNone) point[other.axis] = row;
    for (const double column : across.values) {
      if (across.axis != Sweep::kNone) point[across.axis] = column;
      points.insert(points.end(), point.begin(), point.end());
    }
  }
}

std::vector<int> in_showing_order(const Extent& extent, std::vector<int> axes) {
  const auto rank = [&](int axis) {
    return extent.axes()[axis].is_space() ? 0 : extent.axes()[axis].is_time() ? 1 : 2;
  };
  std::ranges::stable_sort(axes, {}, rank);
  if (axes.size() >= 2 && rank(axes[1]) == 1) std::swap(axes[0], axes[1]);
  return axes;
}

std::vector<Slice> choose_slices(const Extent& extent, const std::vector<int>& free,
                                 const Point& through, const Allowance& allowance,
                                 bool with_profiles) {
  const std::vector<int> axes = in_showing_order(extent, free);
  const auto points = static_cast<double>(allowance.points);
  if (axes.empty()) return {{false, through}};
  if (axes.size() == 1) {
    return {{false, through, dense(extent, axes[0], std::min(kMostOnCurve, points), allowance)}};
  }
  std::vector<Slice> slices;
  if (extent.axes()[axes[1]].is_parameter()) {
    const std::size_t count = std::min(axes.size() - 1, kMostFamilies);
    for (std::size_t k = 1; k <= count; ++k) {
      slices.push_back(family(extent, through, axes[0], axes[k],
                              points / static_cast<double>(count), allowance));
    }
  } else if (axes.size() > 2) {
    slices = rows_of_maps(extent, axes, through, allowance);
  } else {
    slices.push_back(map(extent, through, axes[0], axes[1], points, allowance));
    if (with_profiles && extent.axes()[axes[0]].is_time()) {
      slices.push_back(family(extent, through, axes[1], axes[0], points / 3, allowance));
    }
  }
  return slices;
}

void label_slices(const Extent& extent, const std::vector<int>& axes, std::vector<Slice>& slices) {
  for (Slice& slice : slices) {
    std::vector<int> held = axes;
    std::erase_if(held, [&](int k) { return k == slice.across.axis || k == slice.other.axis; });
    std::stable_partition(held.begin(), held.end(),
                          [&](int k) { return slice.through[k] != extent.base()[k]; });
    std::vector<std::string> parts;
    for (const int axis : held) parts.push_back(extent.equality(axis, slice.through[axis]));
    slice.held = fmt::format("{}", fmt::join(parts, ", "));
  }
}

}  // namespace jetpinn::report
