#include "geometry/pieces.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "expr/parser.hpp"

namespace jetpinn::geometry {
namespace {

using expr::Opcode;
using expr::Parser;
using expr::Token;

constexpr std::size_t kMaxClauses = 4096;

/// Parts joined by `and`, less their filters. Shapes are numbered as they are read.
struct Terms {
  bool on_boundary = false;
  bool on_box = false;
  std::set<int> surfaces = {};
  std::set<std::pair<int, bool>> sides = {};
  std::map<int, double> pins = {};

  auto key() const { return std::tie(on_boundary, on_box, surfaces, sides, pins); }
  bool operator<(const Terms& other) const { return key() < other.key(); }
};

struct Clause {
  Terms terms;
  bool names_a_place = true;  // rather than tests alone
  expr::Id filter = expr::kOne;
};

using Clauses = std::vector<Clause>;

class PlaceParser {
 public:
  PlaceParser(expr::Scope& scope, const Shapes& shapes, const expr::Text& text)
      : scope_(scope), shapes_(shapes), axes_(shapes.axes()), parser_(scope, text) {}

  const Shape& shape(int number) const { return read_[number]; }

  Clauses whole() {
    Clauses clauses = place();
    parser_.finish();
    return clauses;
  }

 private:
  Clauses place() {
    Clauses clauses = narrowed();
    while (parser_.accept("or")) {
      const Clauses more = narrowed();
      check_count(clauses.size() + more.size());
      clauses.insert(clauses.end(), more.begin(), more.end());
    }
    return clauses;
  }

  Clauses narrowed() {
    Clauses clauses = part();
    while (parser_.accept("and")) {
      const Clauses right = part();
      check_count(clauses.size() * right.size());
      for (const Clause& a : std::exchange(clauses, {})) {
        for (const Clause& b : right) {
          if (auto both = intersect(a, b)) clauses.push_back(std::move(*both));
        }
      }
    }
    return clauses;
  }

  Clauses part() {
    const Token& start = parser_.peek();
    if (parser_.accept("interior")) return {Clause()};
    if (parser_.accept("boundary")) {
      require_space(start);
      return {{{.on_boundary = true}}};
    }
    if (shapes_.starts_at(parser_, 0)) return {surface()};
    if (is_inside_test(0) || (start.spelling == "not" && is_inside_test(1))) return {side()};
    if (parser_.peek(1).spelling == "=") return {slice()};
    if (opens_a_place()) {
      const Parser::Level level(parser_);
      parser_.next();
      Clauses clauses = place();
      parser_.close(start);
      return clauses;
    }
    const expr::Id filter = parser_.test(&Parser::negation);
    if (scope_.graph()[filter].live) {
      parser_.fail(start, "a place cannot depend on a field or an unknown");
    }
    return {{{}, false, filter}};
  }

  bool is_inside_test(std::size_t ahead) const {
    return parser_.peek(ahead).spelling == "inside" && parser_.peek(ahead + 1).spelling == "(";
  }

  /// Whether a parenthesis opens here that holds more than an expression can, or `inside(...)`.
  bool opens_a_place() const {
    if (parser_.peek().spelling != "(") return false;
    std::size_t call_depth = 0;  // of the outermost open call, whose arguments do not count
    for (std::size_t ahead = 1, depth = 1; depth > 0; ++ahead) {
      const Token& token = parser_.peek(ahead);
      if (token.kind == Token::Kind::End) break;
      if (call_depth == 0 && (token.spelling == "=" || expr::is_place_word(token.spelling) ||
                              shapes_.starts_at(parser_, ahead) || is_inside_test(ahead))) {
        return true;
      }
      if (call_depth == 0 && expr::find_function(token.spelling)) call_depth = depth + 1;
      if (token.spelling == "(") ++depth;
      if (token.spelling == ")" && depth-- == call_depth) call_depth = 0;
    }
    return false;
  }

  void require_space(const Token& token) const {
    if (space_axes(axes_).empty()) {
      parser_.fail(token,
                   "the domain has no space axis, so no boundary; write a time, as in t = 0");
    }
  }

  Clause surface() {
    const Token& start = parser_.peek();
    const int number = read_shape();
    if (start.spelling != "box" || read_[number].questions().size() > 1) {
      return {{.surfaces = {number}}};
    }
    require_space(start);
    return {{.on_box = true}};
  }

  Clause side() {
    const bool is_inside = !parser_.accept("not");
    parser_.next();
    const Token& opening = parser_.next();
    const int number = read_shape();
    parser_.close(opening);
    return {{.sides = {{number, is_inside}}}, false};
  }

  int read_shape() {
    read_.push_back(shapes_.parse(parser_));
    return static_cast<int>(read_.size()) - 1;
  }

  Clause slice() {
    const Token& name = parser_.next();
    const std::optional<int> index = scope_.find_axis(name.spelling);
    if (!index) {
      parser_.fail(name, "a slice is written axis = constant, and this is not an axis" +
                             expr::suggestion(name.spelling, scope_.axes()));
    }
    parser_.next();
    const Axis& axis = axes_[*index];
    const Token& start = parser_.peek();
    const double value = parser_.constant(&Parser::sum);
    if (!axis.contains(value)) {
      parser_.fail(start, fmt::format("{} = {} is outside the domain's [{}, {}]", axis.name, value,
                                      axis.low, axis.high));
    }
    return {{.pins = {{*index, axis.snapped(value)}}}};
  }

  std::optional<Clause> intersect(Clause a, const Clause& b) {
    for (const auto& [axis, value] : b.terms.pins) {
      const double kept = a.terms.pins.try_emplace(axis, value).first->second;
      if (std::fabs(kept - value) > axes_[axis].slack(value)) return std::nullopt;
    }
    a.filter = scope_.graph().apply(Opcode::And, a.filter, b.filter);
    a.terms.on_boundary |= b.terms.on_boundary;
    a.terms.on_box |= b.terms.on_box;
    a.terms.surfaces.insert(b.terms.surfaces.begin(), b.terms.surfaces.end());
    a.terms.sides.insert(b.terms.sides.begin(), b.terms.sides.end());
    a.names_a_place |= b.names_a_place;
    return a;
  }

  void check_count(std::size_t clauses) const {
    if (clauses > kMaxClauses) {
      parser_.fail(parser_.peek(), fmt::format("this place has more than {} pieces", kMaxClauses));
    }
  }

  expr::Scope& scope_;
  const Shapes& shapes_;
  const std::vector<Axis>& axes_;
  Parser parser_;
  std::vector<Shape> read_;
};

/// The same points, with the surface of a plain box written as slices.
std::vector<Terms> with_box_as_slices(Terms terms, const Region& region) {
  if (!region.is_box() || !terms.surfaces.empty() || !(terms.on_boundary || terms.on_box)) {
    return {terms};
  }
  const bool skips_periodic = std::exchange(terms.on_boundary, false);
  terms.on_box = false;
  std::vector<Terms> faces;
  for (const int i : space_axes(region.axes())) {
    const Axis& axis = region.axes()[i];
    if (axis.periodic && skips_periodic) continue;
    for (const double face : {axis.low, axis.high}) {
      if (!terms.pins.contains(i)) {
        faces.push_back(terms);
        faces.back().pins[i] = face;
      } else if (terms.pins.at(i) == face) {
        return {terms};
      }
    }
  }
  return faces;
}

}  // namespace

std::vector<Piece> parse_pieces(expr::Scope& scope, const Region& region, const expr::Text& text) {
  PlaceParser parser(scope, region.shapes(), text);
  std::map<Terms, expr::Id> filters;
  for (const Clause& clause : parser.whole()) {
    if (!clause.names_a_place) {
      text.fail(0,
                "a test alone is not a place; write 'boundary and ...' or 'interior and ...', "
                "and note that 'and' binds tighter than 'or'");
    }
    for (const Terms& terms : with_box_as_slices(clause.terms, region)) {
      expr::Id& filter = filters.try_emplace(terms, expr::kZero).first->second;
      filter = scope.graph().apply(Opcode::Or, filter, clause.filter);
    }
  }
  std::vector<Piece> pieces;
  for (const auto& [terms, filter] : filters) {
    Piece& piece = pieces.emplace_back(Piece{terms.pins, terms.on_boundary, {}, {}, filter});
    if (terms.on_box) piece.surfaces.emplace_back(region.shapes().box());
    for (const int number : terms.surfaces) piece.surfaces.push_back(parser.shape(number));
    for (const auto& [number, is_inside] : terms.sides) {
      piece.sides.push_back({parser.shape(number), is_inside});
    }
  }
  return pieces;
}

}  // namespace jetpinn::geometry
