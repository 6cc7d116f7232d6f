#include "report/extent.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/place.hpp"
#include "problem/statement.hpp"
#include "report/markup/markup.hpp"
#include "report/mesh/grid_lines.hpp"

namespace jetpinn::report {
namespace {

using geometry::Interval;
using problem::Axis;

constexpr std::size_t kMostPrimitives = 256;

/// By axis, how far the shapes' parts reach, and where their corners are.
std::vector<std::vector<Interval>> features_of(const std::vector<geometry::Shape>& shapes,
                                               const std::vector<Axis>& axes) {
  std::vector<std::vector<Interval>> features(axes.size());
  for (const geometry::Shape& shape : shapes) {
    const std::vector<geometry::PrimitivePtr> primitives = shape.primitives();
    if (primitives.size() > kMostPrimitives) continue;
    for (const geometry::PrimitivePtr& primitive : primitives) {
      for (const auto& side : primitive->extent()) features[side.axis].push_back(side.range);
    }
    for (const geometry::Corner& corner : geometry::find_corners(axes, shape)) {
      for (const int k : {0, 1}) {
        features[corner.axes[k]].push_back({corner.position[k], corner.position[k]});
      }
    }
  }
  return features;
}

}  // namespace

Extent::Extent(const Subject& subject) : problem_(subject.problem), axes_(problem_.axes()) {
  const bool is_box = problem_.statement().region.is_box();
  for (int axis = 0; axis < std::ssize(axes_); ++axis) {
    axes_[axis].high = subject.last_window.axes()[axis].high;
    if (axes_[axis].is_space() && !is_box) narrow_to_region(axis);
    // Many solutions vanish on the middle plane.
    base_.push_back(round_value(axis, axes_[axis].is_space() ? 0.6 : 0.5));
  }
  if (!problem_.contains(base_)) move_base_into_region();
}

void Extent::narrow_to_region(int axis) {
  const geometry::Shape& shape = problem_.statement().region.shape();
  const Axis& whole = problem_.axes()[axis];
  Lines ends = {whole.low, whole.high};
  for (const geometry::PrimitivePtr& primitive : shape.primitives()) {
    for (const auto& side : primitive->extent()) {
      if (side.axis != axis) continue;
      for (const double end : {side.range.low, side.range.high}) {
        ends.push_back(std::clamp(whole.snapped(end), whole.low, whole.high));
      }
    }
  }
  std::ranges::sort(ends);
  const auto is_empty = [&](double low, double high) {
    if (high - low <= 2 * whole.slack()) return true;
    geometry::Bounds slab = geometry::whole_box(problem_.axes());
    slab[axis] = Interval{low, high}.grown(-whole.slack());
    return shape.overlap(slab) == geometry::Overlap::Outside;
  };
  const double low = *(std::partition_point(ends.begin(), ends.end(),
                                            [&](double end) { return is_empty(whole.low, end); }) -
                       1);
  const double high = *std::partition_point(ends.begin(), ends.end(),
                                            [&](double end) { return !is_empty(end, whole.high); });
  if (low >= high) return;
  axes_[axis].low = low;
  axes_[axis].high = high;
}

void Extent::move_base_into_region() {
  const problem::Statement& statement = problem_.statement();
  expr::Scope scope = statement.scope;
  geometry::Random random(0, 0, 0);
  Point point(axes_.size());
  geometry::Place(scope, statement.region, {"interior", {}})
      .sample(geometry::Method::Sobol, random, 1, point.data());
  for (const int axis : geometry::space_axes(axes_)) base_[axis] = point[axis];
}

double Extent::round_value(int axis, double share) const {
  const Axis& own = axes_[axis];
  const double value = own.physical(2 * share - 1);
  if (share == 0 || share == 1) return value;
  const double length = own.high - own.low;
  const double precision = own.logarithmic ? std::min(value, length) / 10 : length / 25;
  const double decade = std::floor(std::log10(precision));
  // Powers of ten below 1 are inexact, and would give 0.6000000000000001.
  const double power = std::pow(10, std::abs(decade));
  const double rounded =
      decade < 0 ? std::round(value * power) / power : std::round(value / power) * power;
  return std::isfinite(rounded) ? std::clamp(rounded, own.low, own.high) : value;
}

Scale Extent::scale(int axis) const {
  const Axis& own = axes_[axis];
  const double high = unsolved_from(axis)
                          ? std::min(problem_.axes()[axis].high, own.low + 3 * (own.high - own.low))
                          : own.high;
  return {own.name, own.low, high, own.logarithmic};
}

std::optional<double> Extent::unsolved_from(int axis) const {
  const Axis& whole = problem_.axes()[axis];
  if (!whole.is_time() || axes_[axis].high >= whole.high - whole.slack()) return std::nullopt;
  return axes_[axis].high;
}

std::string Extent::equality(int axis, double value) const {
  return axes_[axis].name + " = " + number_in(value, axes_[axis].high - axes_[axis].low);
}

bool Extent::contains(const Zone& zone, std::span<const double> point) const {
  return problem_.contains(point) && zone.contains(point);
}

Mesh Extent::mesh(const Zone& zone, const std::vector<int>& along, Point through,
                  const std::vector<std::size_t>& counts) const {
  constexpr double kMostGrowth = 5;  // of the number of cells, for the sake of small features
  std::vector<geometry::Shape> shapes = zone.shapes();
  const geometry::Region& region = problem_.statement().region;
  if (!region.is_box()) shapes.push_back(region.shape());
  const std::vector<std::vector<Interval>> features = features_of(shapes, problem_.axes());
  const double growth = std::pow(kMostGrowth, 1.0 / static_cast<double>(along.size()));
  std::vector<Lines> grid;
  Vertex blur{};
  for (std::size_t k = 0; k < along.size(); ++k) {
    const auto most = static_cast<std::size_t>(growth * static_cast<double>(counts[k]));
    grid.push_back(fitted_lines(axes_[along[k]], features[along[k]], counts[k], most));
    blur[k] = 2 * problem_.axes()[along[k]].slack();
  }
  const auto is_inside = [&](const Vertex& vertex) {
    for (std::size_t k = 0; k < along.size(); ++k) through[along[k]] = vertex[k];
    return contains(zone, through);
  };
  return cut_grid(grid, is_inside, blur);
}

Loops Extent::outline(const Zone& zone, int across, int up, const Point& through) const {
  constexpr std::size_t kLines = 101;
  return outline_of(mesh(zone, {across, up}, through, {kLines, kLines}));
}

}  // namespace jetpinn::report
