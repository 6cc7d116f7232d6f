#include "report/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "report/markup/markup.hpp"
#include "report/slices.hpp"
#include "report/svg/color_map.hpp"

namespace jetpinn::report {
namespace {

constexpr double kWantedRows = 30000;
constexpr int kTiles = 132;  // along each side

/// Where the rows lie along one side of the picture, and which tiles each one paints.
class Tiling {
 public:
  Tiling(const Rows& rows, int axis, const problem::Axis& own) : own_(own) {
    for (std::size_t row = 0; row < rows.values.size(); ++row) {
      places_.push_back(place_of(rows.coordinate(row, axis)));
    }
    std::ranges::sort(places_);
    const auto is_same = [](double a, double b) { return b - a < 1e-4; };
    places_.erase(std::unique(places_.begin(), places_.end(), is_same), places_.end());
  }

  std::size_t distinct() const { return places_.size(); }

  /// The rows of a grid fill the gaps between them, unless those are wide.
  std::array<int, 2> tiles(double coordinate, bool is_grid) const {
    constexpr double kLeastReach = 1.2;
    constexpr double kMostReach = 4;
    const double place = place_of(coordinate);
    const auto at = std::ranges::lower_bound(places_, place - 1e-4);
    const auto reach = [&](bool has_neighbour, int side) {
      if (!is_grid) return kLeastReach;
      return has_neighbour ? std::min(std::abs(at[side] - place) / 2, kMostReach) : kMostReach;
    };
    const int first = static_cast<int>(
        std::clamp<double>(std::round(place - reach(at != places_.begin(), -1)), 0, kTiles - 1));
    const double end = std::round(place + reach(places_.end() - at > 1, 1));
    return {first, static_cast<int>(std::clamp<double>(end, first + 1, kTiles))};
  }

 private:
  double place_of(double coordinate) const { return (own_.scaled(coordinate) + 1) / 2 * kTiles; }

  problem::Axis own_;
  std::vector<double> places_;  // distinct, in tiles
};

/// Where rows overlap, the largest shows.
Raster painted(const Rows& rows, const Extent& extent, int across, int up) {
  const Tiling columns(rows, across, extent.axes()[across]);
  const Tiling lines(rows, up, extent.axes()[up]);
  const bool is_grid = columns.distinct() * lines.distinct() <= 4 * rows.values.size();
  Raster raster{kTiles, kTiles, std::vector<double>(kTiles * kTiles, NAN)};
  for (std::size_t row = 0; row < rows.values.size(); ++row) {
    if (!is_drawable(rows.values[row])) continue;
    const std::array<int, 2> x = columns.tiles(rows.coordinate(row, across), is_grid);
    const std::array<int, 2> y = lines.tiles(rows.coordinate(row, up), is_grid);
    for (int i = y[0]; i < y[1]; ++i) {
      for (int j = x[0]; j < x[1]; ++j) {
        double& tile = raster.values[i * kTiles + j];
        if (!(std::abs(tile) >= std::abs(rows.values[row]))) tile = rows.values[row];
      }
    }
  }
  return raster;
}

bool differ_along(const Rows& rows, int axis) {
  for (std::size_t row = 1; row < rows.values.size(); ++row) {
    if (rows.coordinate(row, axis) != rows.coordinate(0, axis)) return true;
  }
  return false;
}

}  // namespace

Series Rows::along(int axis, Series series) const {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return coordinate(row, axis); });
  for (const std::size_t row : order) {
    series.x.push_back(coordinate(row, axis));
    series.y.push_back(values[row]);
  }
  return series;
}

Rows rows_of(const problem::Observations& observations, const std::string& quantity,
             std::size_t most) {
  Rows rows;
  const auto observed =
      std::ranges::find(observations.quantities, quantity, &problem::Observed::quantity);
  if (observed == observations.quantities.end()) return rows;
  rows.axes = observations.coordinates.size() / observations.rows();
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(observed->values, [](double value) { return !std::isnan(value); }));
  rows.is_thinned = count > most;
  const double share = static_cast<double>(most) / static_cast<double>(count);
  double phase = 0;  // golden steps do not fall in with the rows of a grid
  for (std::size_t row = 0; row < observations.rows() && rows.values.size() < most; ++row) {
    if (std::isnan(observed->values[row])) continue;
    if (phase < share) {
      const double* point = &observations.coordinates[row * rows.axes];
      rows.points.insert(rows.points.end(), point, point + rows.axes);
      rows.values.push_back(observed->values[row]);
    }
    phase += std::numbers::phi - 1;
    if (phase >= 1) phase -= 1;
  }
  return rows;
}

Figure difference_figure(const Subject& subject, const Extent& extent,
                         const problem::Observations& observations, const std::string& quantity,
                         const std::vector<int>& axes, double work) {
  const Allowance allowance = allowance_for(subject, {quantity}, kWantedRows, work);
  Rows rows = rows_of(observations, quantity, std::min(allowance.points, allowance.times));
  if (rows.values.empty()) return {"", {}, "This is too costly to draw."};
  const std::vector<double> values = subject.eval({quantity}, rows.points);
  std::ranges::transform(values, rows.values, rows.values.begin(), std::minus());
  Range range;
  range.include(rows.values);

  Figure figure;
  figure.note =
      fmt::format("At {} {}rows of the file.", values.size(), rows.is_thinned ? "of the " : "");
  if (range.empty()) return {"", {}, "The solution has no value at the rows of the file."};
  std::vector<int> shown;
  Names shared;
  for (const int axis : axes) {
    if (differ_along(rows, axis)) {
      shown.push_back(axis);
    } else {
      shared.push_back(extent.equality(axis, rows.coordinate(0, axis)));
    }
  }
  const std::string heading = fmt::format("{}", fmt::join(shared, ", "));
  shown = in_showing_order(extent, shown);
  if (shown.empty()) {
    figure.note += " The largest difference is " + number(std::max(-range.low, range.high)) + ".";
  } else if (shown.size() == 1) {
    const Series dots = rows.along(shown[0], {"", line_color(0), Series::Style::Dots});
    figure.panels.push_back(draw(LineChart{
        extent.scale(shown[0]), "difference", 0, heading, {dots}, extent.unsolved_from(shown[0])}));
  } else {
    if (shown.size() > 2) figure.note += " Along the other axes, the largest is shown.";
    const bool is_space = extent.axes()[shown[0]].is_space() && extent.axes()[shown[1]].is_space();
    ColorMap map{extent.scale(shown[0]),
                 extent.scale(shown[1]),
                 is_space,
                 heading,
                 painted(rows, extent, shown[0], shown[1]),
                 false,
                 extent.unsolved_from(shown[0])};
    if (is_space && axes.size() == 2) {
      map.outline = extent.outline({}, shown[0], shown[1], extent.base());
    }
    figure.panels.push_back(draw(map, signed_colors("difference", range)));
  }
  return figure;
}

}  // namespace jetpinn::report
