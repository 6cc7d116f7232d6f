#include "geometry/pieces.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "expr/parser.hpp"

namespace jetpinn::geometry {
namespace {

using expr::Opcode;
using expr::Parser;
using expr::Token;

constexpr std::size_t kMaxClauses = 4096;

/// Parts joined by `and`.
struct Clause {
  Piece piece;
  bool on_boundary = false;
  bool names_a_place = false;  // rather than tests alone
};

using Clauses = std::vector<Clause>;

class PlaceParser {
 public:
  PlaceParser(expr::Scope& scope, const std::vector<Axis>& axes, const expr::Text& text)
      : scope_(scope), axes_(axes), parser_(scope, text) {}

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
    if (parser_.accept("interior")) return {{{}, false, true}};
    if (parser_.accept("boundary") || parser_.accept("box")) {
      if (axes_.size() == 1 && axes_[0].is_time()) {
        parser_.fail(start,
                     "the domain has no space axis, so no boundary; write a time, as in t = 0");
      }
      return {{{}, true, true}};
    }
    if (parser_.peek(1).spelling == "=") return {slice()};
    if (opens_a_place()) {
      const Parser::Level level(parser_);
      parser_.next();
      Clauses clauses = place();
      parser_.close(start);
      return clauses;
    }
    const expr::Id filter = parser_.test(&Parser::negation);
    if (scope_.graph()[filter].live) parser_.fail(start, "a place cannot depend on a field");
    return {{{{}, filter}}};
  }

  /// Whether a parenthesis opens here that holds more than an expression can.
  bool opens_a_place() const {
    if (parser_.peek().spelling != "(") return false;
    for (std::size_t ahead = 1, depth = 1; depth > 0; ++ahead) {
      const Token& token = parser_.peek(ahead);
      if (token.kind == Token::Kind::End) break;
      if (token.spelling == "=" || expr::is_place_word(token.spelling)) return true;
      if (token.spelling == "(") ++depth;
      if (token.spelling == ")") --depth;
    }
    return false;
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
    double value = parser_.constant(&Parser::sum);
    if (!axis.contains(value)) {
      parser_.fail(start, fmt::format("{} = {} is outside the domain's [{}, {}]", axis.name, value,
                                      axis.low, axis.high));
    }
    for (const double face : {axis.low, axis.high}) {
      if (std::fabs(value - face) <= axis.slack()) value = face;
    }
    return {{{{*index, value}}}, false, true};
  }

  std::optional<Clause> intersect(Clause a, const Clause& b) {
    for (const auto& [axis, value] : b.piece.pins) {
      const double kept = a.piece.pins.try_emplace(axis, value).first->second;
      if (std::fabs(kept - value) > axes_[axis].slack()) return std::nullopt;
    }
    a.piece.filter = scope_.graph().apply(Opcode::And, a.piece.filter, b.piece.filter);
    a.on_boundary |= b.on_boundary;
    a.names_a_place |= b.names_a_place;
    return a;
  }

  void check_count(std::size_t clauses) const {
    if (clauses > kMaxClauses) {
      parser_.fail(parser_.peek(), fmt::format("this place has more than {} pieces", kMaxClauses));
    }
  }

  expr::Scope& scope_;
  const std::vector<Axis>& axes_;
  Parser parser_;
};

/// Where the piece meets the spatial boundary.
std::vector<Piece> boundary_of(const Piece& piece, const std::vector<Axis>& axes) {
  std::vector<Piece> faces;
  for (int i = 0; i < std::ssize(axes); ++i) {
    if (axes[i].is_time()) continue;
    for (const double face : {axes[i].low, axes[i].high}) {
      if (!piece.pins.contains(i)) {
        faces.push_back(piece);
        faces.back().pins[i] = face;
      } else if (piece.pins.at(i) == face) {
        return {piece};
      }
    }
  }
  return faces;
}

}  // namespace

std::vector<Piece> parse_pieces(expr::Scope& scope, const std::vector<Axis>& axes,
                                const expr::Text& text) {
  std::map<std::map<int, double>, expr::Id> filters;
  for (const Clause& clause : PlaceParser(scope, axes, text).whole()) {
    if (!clause.names_a_place) {
      text.fail(0,
                "a test alone is not a place; write 'boundary and ...' or 'interior and ...', "
                "and note that 'and' binds tighter than 'or'");
    }
    for (const Piece& piece :
         clause.on_boundary ? boundary_of(clause.piece, axes) : std::vector{clause.piece}) {
      expr::Id& filter = filters.try_emplace(piece.pins, expr::kZero).first->second;
      filter = scope.graph().apply(Opcode::Or, filter, piece.filter);
    }
  }
  std::vector<Piece> pieces;
  pieces.reserve(filters.size());
  for (const auto& [pins, filter] : filters) pieces.push_back({pins, filter});
  return pieces;
}

}  // namespace jetpinn::geometry
