#include <algorithm>
#include <cmath>

#include "geometry/primitive.hpp"
#include "geometry/warps.hpp"

namespace jetpinn::geometry {
namespace {

double square(double x) { return x * x; }

std::vector<Primitive::Side> extent_of(const Round& round) {
  std::vector<Primitive::Side> sides;
  for (std::size_t k = 0; k < round.axes.size(); ++k) {
    sides.push_back(
        {round.axes[k], Interval{round.centre[k], round.centre[k]}.grown(round.radius)});
  }
  return sides;
}

class RoundPrimitive final : public Primitive {
 public:
  RoundPrimitive(const std::vector<Axis>& axes, Round round)
      : Primitive(extent_of(round)), round_(std::move(round)) {
    for (const int axis : round_.axes) resolution_ = std::max(resolution_, axes[axis].resolution());
  }

  bool is_round() const override { return true; }

  bool may_coincide(const Primitive& other) const override {
    const auto is_near = [&](const Side& a, const Side& b) {
      return std::fabs(a.range.low - b.range.low) <= 2 * resolution_ &&
             std::fabs(a.range.high - b.range.high) <= 2 * resolution_;
    };
    return other.is_round() && std::equal(extent().begin(), extent().end(), other.extent().begin(),
                                          other.extent().end(), is_near);
  }

  bool contains(PointView point) const override {
    double sum = 0;
    for (std::size_t k = 0; k < round_.axes.size(); ++k) {
      sum += square(point[round_.axes[k]] - round_.centre[k]);
    }
    return sum <= square(round_.radius);
  }

  Overlap overlap(std::span<const Interval> box) const override {
    double nearest = 0;
    double farthest = 0;
    for (std::size_t k = 0; k < round_.axes.size(); ++k) {
      const double low = box[round_.axes[k]].low - round_.centre[k];
      const double high = box[round_.axes[k]].high - round_.centre[k];
      nearest += square(std::clamp(0.0, low, high));
      farthest += square(std::max(-low, high));
    }
    if (nearest > square(round_.radius)) return Overlap::Outside;
    return farthest <= square(round_.radius) ? Overlap::Inside : Overlap::Partly;
  }

  std::vector<Patch> faces(const std::vector<Axis>& axes, const Bounds& box) const override {
    std::vector<std::size_t> free;  // among its own axes
    double offset = 0;              // of the slice from the centre, squared
    double resolution = 0;
    for (std::size_t k = 0; k < round_.axes.size(); ++k) {
      const int axis = round_.axes[k];
      if (box[axis].is_pinned()) {
        offset += square(box[axis].low - round_.centre[k]);
        resolution = std::max(resolution, axes[axis].resolution());
      } else {
        free.push_back(k);
      }
    }
    const double depth = round_.radius - std::sqrt(offset);
    if (std::fabs(depth) <= resolution) return points(axes, box, free, {0});
    if (depth < 0 || free.empty()) return {};
    const double radius = std::sqrt(square(round_.radius) - offset);
    if (free.size() == 1) return points(axes, box, free, {-radius, radius});
    Patch patch{box};
    const Circle circle{{round_.centre[free[0]], round_.centre[free[1]]}, radius};
    patch.set_warp(
        free.size() == 3
            ? sphere_warp(axes, round_)
            : circle_warp(axes, {round_.axes[free[0]], round_.axes[free[1]]}, circle, round_));
    return {patch};
  }

  Outline outline(const std::vector<Axis>& /*axes*/, Plane plane) const override {
    if (round_.axes != std::vector{plane[0], plane[1]}) return {};
    return {nullptr, Circle{{round_.centre[0], round_.centre[1]}, round_.radius}};
  }

 private:
  /// Where a slice meets the surface at single points, `shifts` from the centre on the free axes.
  std::vector<Patch> points(const std::vector<Axis>& axes, const Bounds& box,
                            const std::vector<std::size_t>& free,
                            const std::vector<double>& shifts) const {
    std::vector<Patch> patches;
    for (const double shift : shifts) {
      Patch patch = Patch::facing(axes, box, round_.axes[0], 0);
      const auto pin = [&](std::size_t k) {
        return patch.pin(axes, round_.axes[k], round_.centre[k] + shift);
      };
      if (!std::all_of(free.begin(), free.end(), pin)) continue;
      for (std::size_t k = 0; k < round_.axes.size(); ++k) {
        const int axis = round_.axes[k];
        patch.normal[axis] = (patch.sides[axis].low - round_.centre[k]) / round_.radius;
        // The probes stay in the slice, unless it only touches the surface.
        if (shift == 0 || !box[axis].is_pinned()) {
          patch.step[axis] = sign(patch.normal[axis]) * axes[axis].resolution();
        }
      }
      patches.push_back(std::move(patch));
    }
    return patches;
  }

  Round round_;
  double resolution_ = 0;  // the coarsest of its axes'
};

}  // namespace

PrimitivePtr make_round(const std::vector<Axis>& axes, std::vector<double> centre, double radius) {
  std::vector<int> own = space_axes(axes);
  own.resize(centre.size());
  return std::make_shared<RoundPrimitive>(axes, Round{std::move(own), std::move(centre), radius});
}

}  // namespace jetpinn::geometry
