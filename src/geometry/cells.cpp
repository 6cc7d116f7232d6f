#include "geometry/cells.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "expr/compile.hpp"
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

/// By piece.
std::vector<std::vector<Draft>> draft_all(expr::Graph& graph, const Region& region,
                                          const std::vector<Axis>& axes,
                                          const std::vector<Piece>& pieces) {
  std::vector<std::vector<Draft>> all;
  for (const Piece& piece : pieces) {
    Bounds box = whole_box(axes);
    for (const auto& [axis, value] : piece.pins) box[axis] = {value, value};
    all.push_back(draft_piece(region, piece, box));
  }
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
  void add_piece(const Piece& piece, const std::vector<Draft>& drafts) {
    std::vector<Cell> cells;
    int dimension = 0;
    for (const Draft& draft : drafts) {
      std::optional<Cell> cell = make_cell(draft);
      if (!cell || (piece.is_on_surface() && is_sliver(*cell))) continue;
      dimension = std::max(dimension, cell->patch.dimension());
      cells.push_back(std::move(*cell));
    }
    for (Cell& cell : cells) {
      if (cell.patch.dimension() < dimension || (piece.is_on_surface() && is_repeated(cell)))
        continue;
      cells_.push_back(std::move(cell));
    }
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
  std::optional<Cell> make_cell(const Draft& whole) {
    std::optional<Draft> draft = absorb_filter(graph_, axes_, whole);
    if (!draft) return std::nullopt;
    Cell cell = tile(axes_, std::move(draft->patch), draft->test, most_tiles_);
    if (cell.tiles.empty()) return std::nullopt;
    if (graph_[draft->filter].has_normal && !cell.has_normals()) {
      text_.fail(0, "this tests the normal, but the place has points without one");
    }
    if (draft->filter != expr::kOne) cell.filter = expr::compile_fixed(graph_, {draft->filter});
    cell.acceptance = estimate_acceptance(axes_, cell, most_trials_);
    if (cell.acceptance == 0) return std::nullopt;
    cell.group = groups_.try_emplace(draft->source, groups_.size()).first->second;
    return cell;
  }

  /// Where two surfaces cross, the probes find a sliver of each that is not there.
  bool is_sliver(const Cell& cell) const {
    const double whole = cell.patch.measure(axes_, cell.patch.sides);
    return cell.measure() < std::min(1e-7, 1e-4 * whole);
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
  std::map<const Primitive*, std::size_t> groups_ = {{nullptr, 0}};
  std::map<std::vector<double>, std::size_t> known_;  // solid flat cells, by their sides
};

}  // namespace

std::vector<Cell> make_cells(expr::Graph& graph, const Region& region,
                             const std::vector<Axis>& axes, const std::vector<Piece>& pieces,
                             const expr::Text& text) {
  const std::vector<std::vector<Draft>> drafts = draft_all(graph, region, axes, pieces);
  std::size_t count = 0;
  for (const std::vector<Draft>& some : drafts) count += some.size();
  if (count == 0) return {};
  CellMaker maker(graph, axes, text, count);
  for (std::size_t i = 0; i < pieces.size(); ++i) maker.add_piece(pieces[i], drafts[i]);
  return std::move(maker).finish();
}

}  // namespace jetpinn::geometry
