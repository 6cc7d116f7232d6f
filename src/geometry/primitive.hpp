#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "geometry/patch.hpp"
#include "geometry/ring.hpp"

namespace jetpinn::geometry {

/// One point's physical coordinates, by axis.
struct PointView {
  const double* first;
  std::size_t stride = 1;

  double operator[](int axis) const { return first[axis * stride]; }
};

enum class Overlap : char { Outside, Inside, Partly };

/// What a primitive looks like along the axes other than two, if it has an outline there.
struct Outline {
  std::shared_ptr<const Ring> ring = nullptr;
  std::optional<Circle> circle = std::nullopt;
};

/// A set of points that shapes are put together from. It extends along all but its own axes.
class Primitive {
 public:
  struct Side {
    int axis;
    Interval range;
  };

  explicit Primitive(std::vector<Side> sides) : extent_(std::move(sides)) {}
  virtual ~Primitive() = default;

  /// Its own axes, and how far it reaches along them.
  const std::vector<Side>& extent() const { return extent_; }

  /// Points on the surface may go either way.
  virtual bool contains(PointView point) const = 0;
  /// How a box lies to it. Partly is always a safe answer.
  virtual Overlap overlap(std::span<const Interval> box) const = 0;
  /// Its surface, with outward normals, in the slice that the pinned sides of `box` make.
  virtual std::vector<Patch> faces(const std::vector<Axis>& /*axes*/, const Bounds& /*box*/) const {
    return {};
  }
  virtual bool is_round() const { return false; }
  /// Whether the two surfaces may have more in common than where they cross or touch.
  virtual bool may_coincide(const Primitive& other) const { return !other.is_round(); }
  virtual Outline outline(const std::vector<Axis>& /*axes*/, Plane /*plane*/) const { return {}; }

 private:
  std::vector<Side> extent_;
};

using PrimitivePtr = std::shared_ptr<const Primitive>;

/// A rectangle, a cuboid or the domain's box.
PrimitivePtr make_block(const std::vector<Axis>& axes, std::vector<Primitive::Side> sides);
/// A disk or a ball, along the first space axes.
PrimitivePtr make_round(const std::vector<Axis>& axes, std::vector<double> centre, double radius);
/// Along the first two space axes, in either winding. The vertices' ring must not cross itself.
PrimitivePtr make_polygon(const std::vector<Axis>& axes, std::vector<Vec2> vertices);

}  // namespace jetpinn::geometry
