#include "geometry/tiling.hpp"

#include <cmath>
#include <optional>
#include <utility>

namespace jetpinn::geometry {
namespace {

constexpr double kGoodAcceptance = 0.4;
constexpr double kFewQuestions = 3;  // for each point, on average
constexpr int kMostRounds = 160;

struct Cut {
  int axis;
  double at;
};

/// At the bound of a primitive that is nearest the tile's middle. Such cuts resolve blocks exactly,
/// and isolate small primitives in a few rounds.
std::optional<Cut> cut_at_bound(const std::vector<Axis>& axes, const Patch& patch,
                                const Tile& tile) {
  std::optional<Cut> best;
  double nearest = 1;
  for (const Shape::Question& question : tile.test.questions()) {
    for (const Primitive::Side& side : question.primitive->extent()) {
      const Interval range = tile.sides[side.axis];
      for (const double bound : {side.range.low, side.range.high}) {
        if (patch.is_bent_along(side.axis) ||
            !range.grown(-axes[side.axis].resolution()).contains(bound)) {
          continue;
        }
        const double distance = std::fabs(bound - range.middle()) / range.length();
        if (distance < nearest) best = {side.axis, bound};
        nearest = std::min(nearest, distance);
      }
    }
  }
  return best;
}

/// Across the longest side that matters to the test, unless all are down to rounding.
std::optional<Cut> cut_in_half(const std::vector<Axis>& axes, const Patch& patch,
                               const Tile& tile) {
  constexpr double kShortestArgument = 1e-9;
  std::optional<Cut> best;
  double longest = 0;
  const auto consider = [&](int axis, double length, double at) {
    if (length > longest) best = {axis, at};
    longest = std::max(longest, length);
  };
  for (const Shape::Question& question : tile.test.questions()) {
    for (const Primitive::Side& side : question.primitive->extent()) {
      const int axis = side.axis;
      const Interval range = tile.sides[axis];
      if (patch.is_bent_along(axis)) {
        for (const int argument : patch.warp->axes()) {
          const Interval part = tile.sides[argument];
          if (part.length() < kShortestArgument) continue;
          consider(argument, part.length() * patch.warp->measure(), patch.warp->divide(part));
        }
      } else if (range.length() > axes[axis].resolution()) {
        consider(axis, axes[axis].share(range.low, range.high), range.middle());
      }
    }
  }
  return best;
}

/// Splits each tile that has a test, and tells whether there was one.
bool split_tiles(const std::vector<Axis>& axes, Cell& cell) {
  bool any = false;
  for (Tile& tile : std::exchange(cell.tiles, {})) {
    if (tile.test.is_everything()) {
      cell.tiles.push_back(std::move(tile));
      continue;
    }
    any = true;
    std::optional<Cut> cut = cut_at_bound(axes, cell.patch, tile);
    if (!cut) cut = cut_in_half(axes, cell.patch, tile);
    if (!cut) continue;
    const Interval range = tile.sides[cut->axis];
    for (const Interval half : {Interval{range.low, cut->at}, Interval{cut->at, range.high}}) {
      tile.sides[cut->axis] = half;
      Shape test = tile.test.within(cell.patch, tile.sides);
      if (!test.is_nothing()) cell.tiles.push_back({tile.sides, std::move(test)});
    }
  }
  return any;
}

void weigh_tiles(const std::vector<Axis>& axes, Cell& cell) {
  std::vector<double> measures;
  for (const Tile& tile : cell.tiles) measures.push_back(cell.patch.measure(axes, tile.sides));
  cell.shares = measures.empty() ? Shares() : Shares(measures);
}

bool is_quick_to_draw(const std::vector<Axis>& axes, const Cell& cell) {
  double questions = 0;
  for (std::size_t i = 0; i < cell.tiles.size(); ++i) {
    questions += (cell.shares.start(i + 1) - cell.shares.start(i)) *
                 static_cast<double>(cell.tiles[i].test.questions().size());
  }
  // On surfaces a question costs two probes, and few tiles settle most of them.
  const double few = cell.has_normals() ? kFewQuestions / 20 : kFewQuestions;
  return questions <= few && estimate_acceptance(axes, cell, 1) >= kGoodAcceptance;
}

/// Settles a test whose primitives vary along none of the patch's free axes.
Shape settle_if_constant(const Patch& patch, const Shape& test) {
  if (patch.warp) return test;
  return test.given([&](const Shape::Question& question) {
    for (const Primitive::Side& side : question.primitive->extent()) {
      if (!patch.sides[side.axis].is_pinned()) return Overlap::Partly;
    }
    std::vector<double> point;
    for (const Interval& side : patch.enclose(patch.sides, question.probe)) {
      point.push_back(side.low);
    }
    return question.primitive->contains({point.data()}) ? Overlap::Inside : Overlap::Outside;
  });
}

}  // namespace

Cell tile(const std::vector<Axis>& axes, Patch patch, const Shape& test, std::size_t most_tiles) {
  Cell cell{std::move(patch)};
  Shape rest = settle_if_constant(cell.patch, test.within(cell.patch, cell.patch.sides));
  if (!rest.is_nothing()) cell.tiles.push_back({cell.patch.sides, std::move(rest)});
  weigh_tiles(axes, cell);
  for (int round = 0; round < kMostRounds; ++round) {
    if (cell.tiles.empty() || cell.tiles.size() >= most_tiles || is_quick_to_draw(axes, cell) ||
        !split_tiles(axes, cell)) {
      break;
    }
    weigh_tiles(axes, cell);
  }
  return cell;
}

}  // namespace jetpinn::geometry
