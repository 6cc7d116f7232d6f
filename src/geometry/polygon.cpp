#include <algorithm>
#include <cmath>

#include "geometry/primitive.hpp"
#include "geometry/warps.hpp"

namespace jetpinn::geometry {
namespace {

class Polygon final : public Primitive {
 public:
  Polygon(Plane plane, std::shared_ptr<const Ring> ring)
      : Primitive({{plane[0], {ring->bounds().low.x, ring->bounds().high.x}},
                   {plane[1], {ring->bounds().low.y, ring->bounds().high.y}}}),
        plane_(plane),
        ring_(std::move(ring)),
        interior_(*ring_) {
    const Vec2 size = 1.0 / kSquares * (ring_->bounds().high - ring_->bounds().low);
    per_length_ = {1 / size.x, 1 / size.y};
    for (int row = 0; row < kSquares; ++row) {
      for (int column = 0; column < kSquares; ++column) {
        const Vec2 low = ring_->bounds().low + Vec2{column * size.x, row * size.y};
        squares_[row][column] = overlap_of(Rectangle{low, low + size}.grown(0.01 * size));
      }
    }
  }

  bool contains(PointView point) const override {
    const Vec2 position{point[plane_[0]], point[plane_[1]]};
    const double column = (position.x - ring_->bounds().low.x) * per_length_.x;
    const double row = (position.y - ring_->bounds().low.y) * per_length_.y;
    if (!(column >= 0 && column < kSquares && row >= 0 && row < kSquares)) return false;
    const Overlap known = squares_[static_cast<int>(row)][static_cast<int>(column)];
    return known == Overlap::Partly ? interior_.contains(position) : known == Overlap::Inside;
  }

  Overlap overlap(std::span<const Interval> box) const override {
    const Interval x = box[plane_[0]];
    const Interval y = box[plane_[1]];
    return overlap_of({{x.low, y.low}, {x.high, y.high}});
  }

  std::vector<Patch> faces(const std::vector<Axis>& axes, const Bounds& box) const override {
    if (!box[plane_[0]].is_pinned() && !box[plane_[1]].is_pinned()) {
      Patch patch{box};
      patch.set_warp(ring_warp(axes, plane_, *ring_));
      return {patch};
    }
    std::vector<Patch> patches;
    for (std::size_t i = 0; i < ring_->size(); ++i) {
      if (auto patch = slice(axes, box, ring_->edge(i))) patches.push_back(std::move(*patch));
    }
    return patches;
  }

  Outline outline(const std::vector<Axis>& /*axes*/, Plane plane) const override {
    return {plane == plane_ ? ring_ : nullptr};
  }

 private:
  static constexpr int kSquares = 32;

  Overlap overlap_of(const Rectangle& area) const {
    const Vec2 size = area.high - area.low;
    const Vec2 middle = area.low + 0.5 * size;
    const auto cuts = [&middle, &size](const Segment& edge) {
      const double reach = std::fabs(edge.along().x) * size.y + std::fabs(edge.along().y) * size.x;
      return 2 * std::fabs(edge.side(middle)) <= reach;
    };
    if (ring_->any_edge_near(area, cuts)) return Overlap::Partly;
    return interior_.contains(middle) ? Overlap::Inside : Overlap::Outside;
  }

  /// The part of an edge that has a pinned coordinate of `box`.
  std::optional<Patch> slice(const std::vector<Axis>& axes, const Bounds& box,
                             const Segment& edge) const {
    constexpr double kNudge = 1e-5;  // of the edge
    const int k = box[plane_[0]].is_pinned() ? 0 : 1;
    const int pinned = plane_[k];
    const int other = plane_[1 - k];
    const double value = box[pinned].low;
    const Rectangle bounds = Rectangle::around(edge);
    const double resolution = axes[pinned].resolution();
    if (!Interval{bounds.low[k], bounds.high[k]}.grown(resolution).contains(value)) return {};
    if (std::fabs(edge.along()[k]) <= resolution) {
      Patch patch = Patch::facing(axes, box, pinned, sign(edge.normal()[k]));
      if (!patch.clip(axes, other, {bounds.low[1 - k], bounds.high[1 - k]})) return {};
      return patch;
    }
    const double share = std::clamp((value - edge.from[k]) / edge.along()[k], 0.0, 1.0);
    Patch patch = Patch::facing(axes, box, other, sign(edge.normal()[1 - k]));
    if (!patch.pin(axes, other, share == 1 ? edge.to[1 - k] : edge.at(share)[1 - k])) return {};
    patch.nudge.resize(axes.size());
    for (const int j : {0, 1}) {
      patch.normal[plane_[j]] = edge.normal()[j];
      patch.nudge[plane_[j]] = (std::clamp(share, kNudge, 1 - kNudge) - share) * edge.along()[j];
    }
    return patch;
  }

  Plane plane_;
  std::shared_ptr<const Ring> ring_;  // anticlockwise
  RingInterior interior_;
  // A grid over the bounds, which answers for most points.
  std::array<std::array<Overlap, kSquares>, kSquares> squares_{};
  Vec2 per_length_;  // squares
};

}  // namespace

PrimitivePtr make_polygon(const std::vector<Axis>& axes, std::vector<Vec2> vertices) {
  double area = 0;
  for (std::size_t i = 2; i < vertices.size(); ++i) {
    area += Segment{vertices[0], vertices[i - 1]}.side(vertices[i]);
  }
  if (area < 0) std::reverse(vertices.begin(), vertices.end());
  const std::vector<int> space = space_axes(axes);
  return std::make_shared<Polygon>(Plane{space[0], space[1]},
                                   std::make_shared<Ring>(std::move(vertices)));
}

}  // namespace jetpinn::geometry
