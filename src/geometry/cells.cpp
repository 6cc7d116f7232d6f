#include "geometry/cells.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "expr/compile.hpp"
#include "expr/derivative.hpp"
#include "geometry/drafts.hpp"
#include "geometry/filter.hpp"
#include "geometry/tiling.hpp"

namespace jetpinn::geometry {
namespace {

using expr::Opcode;

/// The drafts without the points that an earlier piece has, if it is no larger in dimension.
std::vector<Draft> without(expr::Graph& graph, const Region& region, const Piece& earlier,
                           std::vector<Draft> drafts) {
  std::vector<Draft> rest;
  for (Draft& draft : drafts) {
    const bool is_larger =
        std::ssize(region.axes()) - std::ssize(earlier.pins) - earlier.is_on_surface() >
        draft.patch.dimension();
    const Shape shared = is_larger ? Shape(false) : part_in(region, earlier, draft.patch);
    Draft filtered = draft;
    filtered.test = (draft.test & shared).within(draft.patch, draft.patch.sides);
    filtered.filter =
        graph.apply(Opcode::And, draft.filter, graph.apply(Opcode::Not, earlier.filter));
    draft.test = (draft.test & ~shared).within(draft.patch, draft.patch.sides);
    for (Draft* part : {&draft, &filtered}) {
      if (!part->test.is_nothing() && part->filter != expr::kZero) rest.push_back(std::move(*part));
    }
  }
  return rest;
}

Bounds box_of(const std::vector<Axis>& axes, const Piece& piece) {
  Bounds box = whole_box(axes);
  for (const auto& [axis, value] : piece.pins) box[axis] = {value, value};
  return box;
}

/// By piece.
std::vector<std::vector<Draft>> draft_all(expr::Graph& graph, const Region& region,
                                          const std::vector<Axis>& axes,
                                          const std::vector<Piece>& pieces) {
  std::vector<std::vector<Draft>> all;
  all.reserve(pieces.size());
  for (const Piece& piece : pieces) all.push_back(draft_piece(region, piece, box_of(axes, piece)));
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    // Plain slices have different pins, so they cannot overlap.
    if (!pieces[i].is_on_surface() && pieces[i].sides.empty()) continue;
    for (std::size_t j = 0; j < i; ++j)
      all[i] = without(graph, region, pieces[j], std::move(all[i]));
  }
  return all;
}

/// Turns drafts into cells. They share a budget, so that a place is built or refused quickly
/// however many faces it has.
class CellMaker {
 public:
  CellMaker(expr::Graph& graph, const std::vector<Axis>& axes, const expr::Text& text,
            std::size_t drafts)
      : graph_(graph),
        axes_(axes),
        text_(text),
        most_tiles_(std::clamp<std::size_t>((1 << 18) / drafts, 64, 1 << 14)),
        most_trials_(std::min(0x1p19, 0x1p25 / static_cast<double>(drafts * axes.size()))) {}

  /// Of the highest dimension only: where a slice runs along a surface, it also crosses it.
  /// The joint counts only where the faces give less.
  void add_piece(const Piece& piece, const std::vector<Draft>& drafts,
                 const std::vector<Draft>& joint) {
    std::vector<Cell> cells;
    int dimension = 0;
    for (const Draft& draft : drafts) {
      std::optional<Cell> cell = make_cell(piece, draft);
      if (!cell || (piece.is_on_surface() && is_sliver(*cell))) continue;
      dimension = std::max(dimension, cell->patch.dimension());
      cells.push_back(std::move(*cell));
    }
    const int of_faces = cells.empty() ? -1 : dimension;
    for (const Draft& draft : joint) {
      if (draft.patch.dimension() <= of_faces) continue;
      std::optional<Cell> cell = make_cell(piece, draft);
      if (!cell || only_touches(*cell)) continue;
      dimension = cell->patch.dimension();
      cells.push_back(std::move(*cell));
    }
    for (Cell& cell : cells) {
      if (cell.patch.dimension() < dimension || (piece.is_on_surface() && is_repeated(cell)))
        continue;
      cells_.push_back(std::move(cell));
    }
    if (!cells.empty()) met_.insert(piece.filter);
  }

  /// Rejection cannot tell a very thin piece from an empty one, and other pieces would hide it.
  void refuse_unmet_filters() const {
    if (cells_.empty() || std::ranges::includes(met_, missed_)) return;
    text_.fail(
        0,
        "one piece of this place is empty or too thin to sample; remove it, or enclose it in "
        "bounds such as 'and x > 0.4 and x < 0.6'");
  }

  std::vector<Cell> finish() && {
    constexpr double kNegligible = 1e-6;
    double total = 0;
    for (const Cell& cell : cells_) total += cell.measure();
    const auto is_thin = [](const Cell& cell) { return cell.acceptance < kLowestAcceptance; };
    for (const Cell& cell : cells_) {
      if (is_thin(cell) && cell.filter) {
        text_.fail(0,
                   "this place is too thin to sample; enclose it in bounds such as 'and x > 0.4 "
                   "and x < 0.6'");
      }
      if (is_thin(cell) && cell.measure() > kNegligible * total) {
        text_.fail(0,
                   "this is too thin to sample; restate it in coordinates that follow its shape");
      }
    }
    std::erase_if(cells_, is_thin);
    std::stable_sort(cells_.begin(), cells_.end(),
                     [](const Cell& a, const Cell& b) { return a.group < b.group; });
    return std::move(cells_);
  }

 private:
  std::optional<Cell> make_cell(const Piece& piece, const Draft& whole) {
    std::optional<Draft> draft;
    try {
      draft = absorb_filter(graph_, axes_, whole);
    } catch (const expr::LimitError& error) {
      text_.fail(0, error.what());
    }
    if (!draft) return std::nullopt;
    Cell cell = tile(axes_, std::move(draft->patch), draft->test, most_tiles_);
    if (cell.tiles.empty()) return std::nullopt;
    if (graph_[draft->filter].has_normal && !cell.has_normals()) {
      text_.fail(0, "this tests the normal, but the place has points without one");
    }
    if (draft->filter != expr::kOne) cell.filter = expr::compile_fixed(graph_, {draft->filter});
    cell.acceptance = estimate_acceptance(axes_, cell, most_trials_);
    if (cell.acceptance == 0) {
      if (cell.filter && whole.filter == piece.filter) missed_.insert(piece.filter);
      return std::nullopt;
    }
    groups_.try_emplace({nullptr, piece.filter}, groups_.size());  // the box comes before shapes
    cell.group = groups_.try_emplace({draft->source, piece.filter}, groups_.size()).first->second;
    return cell;
  }

  /// Where two surfaces cross, the probes find a sliver of each that is not there.
  bool is_sliver(const Cell& cell) const {
    const double whole = cell.patch.measure(axes_, cell.patch.sides);
    return cell.measure() < std::min(1e-7, 1e-4 * whole);
  }

  /// A line that crosses or grazes a surface stays within rounding of it for a short way.
  bool only_touches(const Cell& cell) const {
    return cell.measure() < 2e-3 * cell.patch.measure(axes_, cell.patch.sides);
  }

  /// Two faces both have the vertex or edge at which they meet, and neither's normal holds there.
  bool is_repeated(const Cell& cell) {
    if (cell.patch.warp || cell.tiles.size() > 1 || !cell.is_solid()) return false;
    std::vector<double> key;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const Interval side = cell.tiles.front().sides[i];
      const bool is_exact = !axes_[i].is_space() || !side.is_pinned();
      key.push_back(is_exact ? side.low : axes_[i].rounded(side.low));
      key.push_back(side.length());
    }
    const auto [entry, is_new] = known_.try_emplace(std::move(key), cells_.size());
    if (is_new) return false;
    Patch& first = cells_[entry->second].patch;
    if (!has_same_normal(first, cell.patch)) first.normal.clear();
    return true;
  }

  static bool has_same_normal(const Patch& a, const Patch& b) {
    return std::equal(a.normal.begin(), a.normal.end(), b.normal.begin(), b.normal.end(),
                      [&](double x, double y) {
                        return std::fabs(a.orientation * x - b.orientation * y) < 1e-6;
                      });
  }

  expr::Graph& graph_;
  const std::vector<Axis>& axes_;
  const expr::Text& text_;
  std::size_t most_tiles_;
  double most_trials_;
  std::vector<Cell> cells_;
  std::map<std::pair<const Primitive*, expr::Id>, std::size_t> groups_;  // by source and filter
  std::set<expr::Id> met_;                            // the pieces' filters that some point passed
  std::set<expr::Id> missed_;                         // those that rejected all points of some cell
  std::map<std::vector<double>, std::size_t> known_;  // solid flat cells, by their sides
};

}  // namespace

std::vector<Cell> make_cells(expr::Graph& graph, const Region& region,
                             const std::vector<Axis>& axes, const std::vector<Piece>& pieces,
                             const expr::Text& text) {
  const std::vector<std::vector<Draft>> drafts = draft_all(graph, region, axes, pieces);
  std::size_t count = 0;
  for (const std::vector<Draft>& some : drafts) count += some.size();
  CellMaker maker(graph, axes, text, std::max<std::size_t>(count, 1));
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = pieces[i];
    std::vector<Draft> joint = draft_joint(region, piece, box_of(axes, piece));
    for (std::size_t j = 0; j < i && !joint.empty(); ++j) {
      joint = without(graph, region, pieces[j], std::move(joint));
    }
    maker.add_piece(piece, drafts[i], joint);
  }
  // A window may well miss a piece.
  if (whole_box(axes) == whole_box(region.axes())) maker.refuse_unmet_filters();
  return std::move(maker).finish();
}

}  // namespace jetpinn::geometry
