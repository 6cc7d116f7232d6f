#include "geometry/corners.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "geometry/shape.hpp"

namespace jetpinn::geometry {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr double kNearlyStraight = kPi / 18;
constexpr double kSameAngle = 1e-6;

/// A point where curves end or cross. The region is the same all over each sector between spokes.
struct Junction {
  Vec2 position;
  std::vector<double> spokes;  // angles
};

/// Collects the vertices and crossings of outlines in one plane.
class Junctions {
 public:
  Junctions(const Axis& first, const Axis& second)
      : axes_{first, second}, resolution_{first.resolution(), second.resolution()} {}

  void add(const Outline& outline) {
    for (std::size_t i = 0; outline.ring && i < outline.ring->size(); ++i) {
      const Segment edge = outline.ring->edge(i);
      add_line(edge.from, edge.along());
      add_line(edge.to, edge.along());
    }
    for (const Outline& other : outlines_) {
      if (outline.ring && other.ring) add_crossings(*outline.ring, *other.ring);
      if (outline.ring && other.circle) add_crossings(*outline.ring, *other.circle);
      if (outline.circle && other.ring) add_crossings(*other.ring, *outline.circle);
      if (outline.circle && other.circle) add_crossings(*outline.circle, *other.circle);
    }
    outlines_.push_back(outline);
  }

  const std::map<Vec2, Junction>& all() const { return junctions_; }

 private:
  void add_line(Vec2 position, Vec2 along) {
    for (const int k : {0, 1}) {
      const Axis& axis = axes_[k];
      const Interval inner = Interval{axis.low, axis.high}.grown(-axis.slack());
      if (axis.periodic ? !inner.contains(position[k]) : !axis.contains(position[k])) return;
    }
    const Vec2 key{axes_[0].rounded(position.x), axes_[1].rounded(position.y)};
    Junction& junction = junctions_.try_emplace(key, Junction{position, {}}).first->second;
    junction.spokes.push_back(std::atan2(along.y, along.x));
    junction.spokes.push_back(std::atan2(-along.y, -along.x));
  }

  bool reaches(const Segment& edge, Vec2 point) const {
    return Rectangle::around(edge).grown(resolution_).meets({point, point});
  }

  void add_crossings(const Ring& a, const Ring& b) {
    if (a.size() > b.size()) return add_crossings(b, a);
    if (!a.bounds().grown(resolution_).meets(b.bounds())) return;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const Segment edge = a.edge(i);
      b.any_edge_near(Rectangle::around(edge).grown(resolution_), [&](const Segment& other) {
        const double turn = cross(edge.along(), other.along());
        if (std::fabs(turn) < kSameAngle * norm(edge.along()) * norm(other.along())) return false;
        const Vec2 point = edge.at(other.side(edge.from) / turn);
        if (reaches(edge, point) && reaches(other, point)) {
          add_line(point, edge.along());
          add_line(point, other.along());
        }
        return false;
      });
    }
  }

  void add_crossings(const Ring& ring, const Circle& circle) {
    const Rectangle area = Rectangle{circle.centre, circle.centre}.grown(
        Vec2{circle.radius, circle.radius} + resolution_);
    ring.any_edge_near(area, [&](const Segment& edge) {
      const Vec2 normal = edge.normal();
      for (const Vec2 point : on_line(circle, normal, dot(edge.from - circle.centre, normal))) {
        if (!reaches(edge, point)) continue;
        add_line(point, edge.along());
        add_line(point, turned_right(point - circle.centre));
      }
      return false;
    });
  }

  void add_crossings(const Circle& a, const Circle& b) {
    const double gap = norm(b.centre - a.centre);
    if (gap == 0) return;
    const double distance = (gap + (a.radius - b.radius) * (a.radius + b.radius) / gap) / 2;
    for (const Vec2 point : on_line(a, 1 / gap * (b.centre - a.centre), distance)) {
      add_line(point, turned_right(point - a.centre));
      add_line(point, turned_right(point - b.centre));
    }
  }

  /// Where a circle meets the line that is `distance` from its centre along a unit normal.
  std::vector<Vec2> on_line(const Circle& circle, Vec2 normal, double distance) const {
    const double depth = circle.radius - std::fabs(distance);
    const Vec2 foot = circle.centre + distance * normal;
    if (std::fabs(depth) <= std::min(resolution_.x, resolution_.y)) return {foot};
    if (depth < 0) return {};
    const Vec2 half = std::sqrt(depth * (2 * circle.radius - depth)) * turned_right(normal);
    return {foot - half, foot + half};
  }

  std::array<Axis, 2> axes_;
  Vec2 resolution_;
  std::vector<Outline> outlines_;
  std::map<Vec2, Junction> junctions_;  // by rounded position
};

/// The angle of each wedge of the region at a junction. `point` gives the other coordinates.
std::vector<double> wedges(const std::vector<Axis>& axes, Plane plane, const Shape& region,
                           Junction junction, std::vector<double> point) {
  constexpr double kReach = 1000;  // in units of the resolution
  std::vector<double>& spokes = junction.spokes;
  std::sort(spokes.begin(), spokes.end());
  spokes.push_back(spokes.front() + 2 * kPi);
  std::vector<double> angles = {0};
  for (std::size_t i = 1; i < spokes.size(); ++i) {
    const double width = spokes[i] - spokes[i - 1];
    if (width < kSameAngle) continue;
    const Vec2 way = direction(spokes[i] - width / 2);
    const double reach = kReach / std::hypot(way.x / axes[plane[0]].resolution(),
                                             way.y / axes[plane[1]].resolution());
    for (const int k : {0, 1}) point[plane[k]] = junction.position[k] + reach * way[k];
    if (region.contains(PointView{point.data()})) {
      angles.back() += width;
    } else {
      angles.push_back(0);
    }
  }
  // The last wedge goes on into the first; without a gap there is no boundary here.
  angles.front() += angles.back();
  angles.pop_back();
  std::erase_if(angles, [](double a) { return a == 0 || std::fabs(a - kPi) < kNearlyStraight; });
  return angles;
}

/// A point in each layer that the primitives near a junction make along the third space axis.
std::vector<std::vector<double>> layers(const std::vector<Axis>& axes, Plane plane, int third,
                                        const Shape& region, Vec2 position) {
  constexpr double kOffCentre = 0.382;  // round shapes touch their bounds in the middle
  Bounds box = whole_box(axes);
  std::vector<double> point;
  for (const Interval& side : box) point.push_back(side.middle());
  if (third < 0) return {point};
  for (const int k : {0, 1}) {
    box[plane[k]] = Interval{position[k], position[k]}.grown(axes[plane[k]].slack());
  }
  std::set<double> levels = {box[third].low, box[third].high};
  for (const PrimitivePtr& primitive : region.within(box).primitives()) {
    for (const Primitive::Side& side : primitive->extent()) {
      if (side.axis == third) levels.insert({side.range.low, side.range.high});
    }
  }
  std::vector<std::vector<double>> points;
  for (auto top = std::next(levels.begin()); top != levels.end(); ++top) {
    const double thickness = *top - *std::prev(top);
    point[third] = *top - kOffCentre * thickness;
    if (thickness > axes[third].slack()) points.push_back(point);
  }
  return points;
}

void add_corners(const std::vector<Axis>& axes, Plane plane, int third, const Shape& region,
                 std::vector<Corner>& corners) {
  Junctions junctions(axes[plane[0]], axes[plane[1]]);
  for (const PrimitivePtr& primitive : region.primitives()) {
    junctions.add(primitive->outline(axes, plane));
  }
  for (const auto& entry : junctions.all()) {
    const Vec2 position = entry.second.position;
    std::set<double> seen;
    for (const std::vector<double>& point : layers(axes, plane, third, region, position)) {
      for (const double angle : wedges(axes, plane, region, entry.second, point)) {
        if (seen.insert(std::round(angle / kSameAngle)).second) {
          corners.push_back({plane, {position.x, position.y}, angle});
        }
      }
    }
  }
}

}  // namespace

std::vector<Corner> find_corners(const std::vector<Axis>& axes, const Shape& region) {
  const std::vector<int> space = space_axes(axes);
  std::vector<Corner> corners;
  if (space.size() == 2) add_corners(axes, {space[0], space[1]}, -1, region, corners);
  if (space.size() > 2) {
    add_corners(axes, {space[0], space[1]}, space[2], region, corners);
    add_corners(axes, {space[0], space[2]}, space[1], region, corners);
    add_corners(axes, {space[1], space[2]}, space[0], region, corners);
  }
  return corners;
}

}  // namespace jetpinn::geometry
