#include "geometry/drafts.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace jetpinn::geometry {
namespace {

/// A shape as the probes of one patch see it.
struct Seen {
  Shape behind;
  Shape ahead;

  Seen(const Shape& shape, const Patch& patch)
      : behind(shape.probed(patch, kBehind).within(patch, patch.sides)),
        ahead(shape.probed(patch, kAhead).within(patch, patch.sides)) {}

  Shape closed() const { return behind | ahead; }
  Shape leaving() const { return behind & ~ahead; }
  Shape entering() const { return ahead & ~behind; }
  Shape surface() const { return leaving() | entering(); }
};

std::vector<int> pinned_space_axes(const std::vector<Axis>& axes, const Bounds& box) {
  std::vector<int> pinned = space_axes(axes);
  std::erase_if(pinned, [&](int axis) { return !box[axis].is_pinned(); });
  return pinned;
}

/// Which points of the patch lie in the shape or on its surface.
Shape closed(const std::vector<Axis>& axes, const Shape& shape, const Patch& patch) {
  if (patch.warp || !patch.step.empty()) return Seen(shape, patch).closed();
  const std::vector<int> pinned = pinned_space_axes(axes, patch.sides);
  return pinned.empty() ? shape : Shape(make_closure(axes, shape, pinned));
}

Shape on_sides(const std::vector<Axis>& axes, const Piece& piece, const Patch& patch) {
  Shape test;
  for (const Piece::Side& side : piece.sides) {
    const Shape inside = closed(axes, side.shape, patch);
    test = std::move(test) & (side.is_inside ? inside : ~inside);
  }
  return test;
}

Shape on_surfaces(const Piece& piece, const Patch& patch) {
  Shape test;
  for (const Shape& shape : piece.surfaces) test = std::move(test) & Seen(shape, patch).surface();
  return test;
}

bool is_periodic_face(const Region& region, const Primitive& primitive, const Patch& face) {
  if (&primitive != region.shapes().box().get()) return false;
  for (const int axis : space_axes(region.axes())) {
    if (face.normal[axis] != 0) return region.axes()[axis].periodic;
  }
  return false;
}

class Drafter {
 public:
  Drafter(const Region& region, const Piece& piece, const Bounds& box)
      : region_(region), axes_(region.axes()), piece_(piece), box_(box) {}

  std::vector<Draft> run() && {
    const std::vector<int> pinned = pinned_space_axes(axes_, box_);
    if (piece_.is_on_surface()) {
      draft_surface();
    } else if (pinned.empty()) {
      draft_solid();
    } else if (pinned.size() == 1) {
      draft_slice(pinned.front());
    } else {
      draft_line(pinned);
    }
    return std::move(drafts_);
  }

 private:
  void add(const Patch& patch, const Shape& test, const PrimitivePtr& source = nullptr) {
    Shape rest = test.within(patch, patch.sides);
    if (rest.is_nothing()) return;
    const bool is_box = source == region_.shapes().box();
    drafts_.push_back({patch, std::move(rest), piece_.filter, is_box ? nullptr : source.get()});
  }

  double volume(const PrimitivePtr& primitive) const {
    if (primitive == region_.shapes().box()) return HUGE_VAL;
    double product = 1;
    for (const Primitive::Side& side : primitive->extent()) {
      product *= std::min(axes_[side.axis].share(side.range.low, side.range.high), 1.0);
    }
    return product;
  }

  /// Each point goes to the smallest primitive that it is in, so small parts get their own drafts.
  void draft_solid() {
    const Shape solid = region_.shape() & on_sides(axes_, piece_, {box_});
    std::vector<PrimitivePtr> order = solid.primitives();
    std::stable_sort(order.begin(), order.end(),
                     [&](const auto& a, const auto& b) { return volume(a) < volume(b); });
    std::unordered_map<const Primitive*, std::size_t> rank;
    for (std::size_t i = 0; i < order.size(); ++i) rank[order[i].get()] = i;
    for (std::size_t i = 0; i < order.size(); ++i) {
      Patch patch{box_};
      const auto is_left = [&](const auto& side) {
        return patch.clip(axes_, side.axis, side.range);
      };
      if (!std::all_of(order[i]->extent().begin(), order[i]->extent().end(), is_left)) continue;
      Shape test = solid.given([&](const Shape::Question& question) {
        const std::size_t other = rank.at(question.primitive.get());
        if (other > i) return question.primitive->overlap(patch.sides);
        return other == i ? Overlap::Inside : Overlap::Outside;
      });
      for (std::size_t j = 0; j < i && !test.is_nothing(); ++j) {
        if (order[j]->overlap(patch.sides) == Overlap::Outside) continue;
        test = std::move(test) & ~Shape(order[j]);
      }
      add(patch, Shape(order[i]) & test, order[i]);
    }
  }

  /// It has a normal where the region lies on one side only.
  void draft_slice(int axis) {
    Patch patch = Patch::facing(axes_, box_, axis, 1);
    const Seen region(region_.shape(), patch);
    const Shape sides = on_sides(axes_, piece_, patch);
    add(patch, region.leaving() & sides);
    patch.normal[axis] = -1;
    add(patch, region.entering() & sides);
    patch.normal.clear();
    add(patch, region.behind & region.ahead & sides);
  }

  /// A slice along several axes. It has a normal if it lies in one face of the box.
  void draft_line(const std::vector<int>& pinned) {
    Patch patch{box_};
    int faces = 0;
    std::vector<double> normal(axes_.size());
    for (const int axis : pinned) {
      normal[axis] = (box_[axis].low == axes_[axis].high) - (box_[axis].low == axes_[axis].low);
      faces += normal[axis] != 0;
    }
    if (faces == 1) patch.normal = normal;
    const Shape region = region_.is_box() ? Shape() : closed(axes_, region_.shape(), patch);
    add(patch, region & on_sides(axes_, piece_, patch));
  }

  /// Where surfaces coincide, the points go to the first primitive: in a region, to the box.
  void draft_surface() {
    const Shape& shape = piece_.on_boundary ? region_.shape() : piece_.surfaces.front();
    const std::vector<PrimitivePtr> primitives = shape.primitives();
    for (auto own = primitives.begin(); own != primitives.end(); ++own) {
      for (Patch& face : (*own)->faces(axes_, box_)) {
        if (piece_.on_boundary && is_periodic_face(region_, **own, face)) continue;
        face.owner = own->get();
        const Shape unclaimed = off_surfaces({primitives.begin(), own}, face);
        for (const double orientation : {1, -1}) {
          face.orientation = orientation;
          const Shape test = (facing_out(shape, face) & unclaimed).given([&](const auto& question) {
            if (question.primitive != *own || question.probe == kCentre) return Overlap::Partly;
            const bool is_inward = kProbeSteps[question.probe] * orientation < 0;
            return is_inward ? Overlap::Inside : Overlap::Outside;
          });
          add(face, test, *own);
        }
      }
    }
  }

  /// The same in either orientation.
  static Shape off_surfaces(std::span<const PrimitivePtr> primitives, const Patch& face) {
    Bounds reach = face.enclose(face.sides, kBehind);
    const Bounds ahead = face.enclose(face.sides, kAhead);
    for (std::size_t i = 0; i < reach.size(); ++i) {
      reach[i] = {std::min(reach[i].low, ahead[i].low), std::max(reach[i].high, ahead[i].high)};
    }
    Shape test;
    for (const PrimitivePtr& primitive : primitives) {
      if (!face.owner->may_coincide(*primitive) || primitive->overlap(reach) != Overlap::Partly)
        continue;
      const Shape behind = Shape(primitive).probed(face, kBehind);
      const Shape ahead_of = Shape(primitive).probed(face, kAhead);
      test = std::move(test) & ((behind & ahead_of) | ~(behind | ahead_of));
    }
    return test;
  }

  /// The piece's points at which the face's normal is the right one.
  Shape facing_out(const Shape& shape, const Patch& face) const {
    const Seen region(region_.shape(), face);
    const Shape right_way = piece_.on_boundary
                                ? region.leaving()
                                : region.behind & (Seen(shape, face).behind | ~region.ahead);
    return right_way & on_surfaces(piece_, face) & on_sides(axes_, piece_, face);
  }

  const Region& region_;
  const std::vector<Axis>& axes_;
  const Piece& piece_;
  const Bounds& box_;
  std::vector<Draft> drafts_;
};

}  // namespace

std::vector<Draft> draft_piece(const Region& region, const Piece& piece, const Bounds& box) {
  return Drafter(region, piece, box).run();
}

std::vector<Draft> draft_joint(const Region& region, const Piece& piece, const Bounds& box) {
  const std::vector<Axis>& axes = region.axes();
  if (!piece.is_on_surface() || pinned_space_axes(axes, box).size() < 2) return {};
  const Patch patch{box};
  Shape test = closed(axes, region.shape(), patch) & on_sides(axes, piece, patch);
  if (piece.on_boundary) {
    test = std::move(test) & closed(axes, Shape(region.shapes().box()) & ~region.shape(), patch);
  }
  for (const Shape& shape : piece.surfaces) {
    test = std::move(test) & closed(axes, shape, patch) & closed(axes, ~shape, patch);
  }
  return {{patch, test.within(patch, box), piece.filter}};
}

Shape part_in(const Region& region, const Piece& piece, const Patch& patch) {
  const std::vector<Axis>& axes = region.axes();
  Shape test;
  for (const auto& [axis, value] : piece.pins) {
    const Interval near = Interval{value, value}.grown(axes[axis].resolution());
    if (patch.is_bent_along(axis)) {
      test = std::move(test) & Shape(make_block(axes, {{axis, near}}));
    } else if (!patch.sides[axis].is_pinned() || !near.contains(patch.sides[axis].low)) {
      return Shape(false);
    }
  }
  if (piece.on_boundary) test = std::move(test) & Seen(region.shape(), patch).surface();
  test = std::move(test) & on_surfaces(piece, patch) & on_sides(axes, piece, patch);
  return test.within(patch, patch.sides);
}

}  // namespace jetpinn::geometry
