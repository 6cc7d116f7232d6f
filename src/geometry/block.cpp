#include <algorithm>

#include "geometry/primitive.hpp"

namespace jetpinn::geometry {
namespace {

class Block final : public Primitive {
 public:
  Block(const std::vector<Axis>& axes, std::vector<Side> sides) : Primitive(std::move(sides)) {
    // Enough for rounding, and too little to reach a probe.
    for (const Side& side : extent()) margins_.push_back(axes[side.axis].resolution() / 4);
  }

  bool contains(PointView point) const override {
    bool inside = true;
    for (std::size_t k = 0; k < margins_.size(); ++k) {
      inside &= extent()[k].range.grown(margins_[k]).contains(point[extent()[k].axis]);
    }
    return inside;
  }

  Overlap overlap(std::span<const Interval> box) const override {
    Overlap result = Overlap::Inside;
    for (std::size_t k = 0; k < margins_.size(); ++k) {
      const Interval side = box[extent()[k].axis];
      const Interval outer = extent()[k].range.grown(margins_[k]);
      const Interval inner = extent()[k].range.grown(-margins_[k]);
      if (outer.contains(side.low) && outer.contains(side.high)) continue;
      if (side.high <= inner.low || side.low >= inner.high) return Overlap::Outside;
      result = Overlap::Partly;
    }
    return result;
  }

  std::vector<Patch> faces(const std::vector<Axis>& axes, const Bounds& box) const override {
    std::vector<Patch> patches;
    for (const Side& side : extent()) {
      for (const double way : {-1.0, 1.0}) {
        Patch patch = Patch::facing(axes, box, side.axis, way);
        const auto is_left = [&](const Side& other) {
          return patch.clip(axes, other.axis, other.range);
        };
        if (patch.pin(axes, side.axis, way < 0 ? side.range.low : side.range.high) &&
            std::all_of(extent().begin(), extent().end(), is_left)) {
          patches.push_back(std::move(patch));
        }
      }
    }
    return patches;
  }

  Outline outline(const std::vector<Axis>& axes, Plane plane) const override {
    const auto range = [&](int axis) {
      const Interval whole{axes[axis].low, axes[axis].high};
      for (const Side& side : extent()) {
        if (side.axis != axis) continue;
        return Interval{std::clamp(side.range.low, whole.low, whole.high),
                        std::clamp(side.range.high, whole.low, whole.high)};
      }
      return whole;
    };
    const Interval x = range(plane[0]);
    const Interval y = range(plane[1]);
    return {std::make_shared<Ring>(
        std::vector<Vec2>{{x.low, y.low}, {x.high, y.low}, {x.high, y.high}, {x.low, y.high}})};
  }

 private:
  std::vector<double> margins_;
};

}  // namespace

PrimitivePtr make_block(const std::vector<Axis>& axes, std::vector<Primitive::Side> sides) {
  return std::make_shared<Block>(axes, std::move(sides));
}

}  // namespace jetpinn::geometry
