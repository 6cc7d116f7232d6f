#include "geometry/shapes.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <string>
#include <utility>

namespace jetpinn::geometry {
namespace {

using expr::Parser;
using expr::Token;

constexpr int kMaxNesting = 256;  // of parentheses and names together
constexpr std::size_t kMaxPrimitives = 4096;

PrimitivePtr make_box(const std::vector<Axis>& axes) {
  std::vector<Primitive::Side> sides;
  for (const int axis : space_axes(axes))
    sides.push_back({axis, {axes[axis].low, axes[axis].high}});
  return make_block(axes, std::move(sides));
}

}  // namespace

class Shapes::Library {
 public:
  Library(expr::Scope& scope, std::vector<Axis> axes,
          const std::vector<expr::Declarations::Definition>& definitions, ReadTable read_table)
      : primitives(std::move(axes), std::move(read_table)), box(make_box(primitives.axes())) {
    for (const auto& entry : definitions) entries_[entry.name.content].body = entry.body;
    for (const auto& entry : definitions) named(scope, entries_.at(entry.name.content), 0);
  }

  bool has_name(std::string_view name) const { return name == "box" || entries_.contains(name); }

  Shape shape(Parser& parser, int depth) {
    Shape result = common(parser, depth);
    while (parser.peek().spelling == "+" || parser.peek().spelling == "-") {
      const Token& sign = parser.next();
      const Shape other = common(parser, depth);
      result = sign.spelling == "+" ? std::move(result) | other : std::move(result) & ~other;
      check_size(parser, sign, result);
    }
    return result;
  }

  PrimitiveReader primitives;
  const PrimitivePtr box;

 private:
  struct Entry {
    expr::Text body;
    std::optional<Shape> shape;
  };

  static void check_size(const Parser& parser, const Token& token, const Shape& shape) {
    if (shape.questions().size() > kMaxPrimitives) {
      parser.fail(token, fmt::format("this expands to more than {} basic shapes", kMaxPrimitives));
    }
  }

  Shape common(Parser& parser, int depth) {
    Shape result = basic(parser, depth);
    while (parser.peek().spelling == "*") {
      const Token& sign = parser.next();
      result = std::move(result) & basic(parser, depth);
      check_size(parser, sign, result);
    }
    return result;
  }

  Shape basic(Parser& parser, int depth) {
    if (depth > kMaxNesting) {
      parser.fail(parser.peek(), fmt::format("this is nested more than {} deep", kMaxNesting));
    }
    if (PrimitiveReader::starts_at(parser, 0)) return Shape(primitives.read(parser));
    const Token& token = parser.next();
    if (token.spelling == "(") {
      Shape inner = shape(parser, depth + 1);
      parser.close(token);
      return inner;
    }
    if (!has_name(token.spelling)) refuse(parser, token);
    if (parser.peek().spelling == "(") {
      parser.fail(parser.peek(), fmt::format("'{}' takes no arguments; for a new shape write {}",
                                             token.spelling, PrimitiveReader::usages()));
    }
    if (token.spelling == "box") return Shape(box);
    return named(parser.scope(), entries_.find(token.spelling)->second, depth + 1);
  }

  /// The scope has refused cycles.
  const Shape& named(expr::Scope& scope, Entry& entry, int depth) {
    if (!entry.shape) {
      Parser parser(scope, entry.body);
      entry.shape = shape(parser, depth);
      finish_shape(parser);
    }
    return *entry.shape;
  }

  [[noreturn]] void refuse(const Parser& parser, const Token& token) const {
    const std::string choices =
        fmt::format("write box, a name from [shapes], {}", PrimitiveReader::usages());
    if (token.kind != Token::Kind::Name) parser.fail(token, "expected a shape here; " + choices);
    std::vector<std::string> known = PrimitiveReader::names();
    known.emplace_back("box");
    for (const auto& entry : entries_) known.push_back(entry.first);
    const bool is_call = parser.peek().spelling == "(";
    const std::string hint = is_call ? "" : expr::suggestion(token.spelling, known);
    parser.fail(token, fmt::format("'{}' is not a shape{}", expr::abridged(token.spelling),
                                   hint.empty() ? "; " + choices : hint));
  }

  std::map<std::string, Entry, std::less<>> entries_;
};

Shapes::Shapes(expr::Scope& scope, std::vector<Axis> axes,
               const std::vector<expr::Declarations::Definition>& definitions, ReadTable read_table)
    : library_(
          std::make_shared<Library>(scope, std::move(axes), definitions, std::move(read_table))) {}

const std::vector<Axis>& Shapes::axes() const { return library_->primitives.axes(); }
const PrimitivePtr& Shapes::box() const { return library_->box; }

bool Shapes::starts_at(const Parser& parser, std::size_t ahead) const {
  return library_->has_name(parser.peek(ahead).spelling) ||
         PrimitiveReader::starts_at(parser, ahead);
}

Shape Shapes::parse(Parser& parser) const { return library_->shape(parser, 0); }

expr::ShapeTest Shapes::parse_test(Parser& parser) const {
  const PrimitivePtr closure = make_closure(axes(), parse(parser), space_axes(axes()));
  expr::ShapeTest test{{}, [closure](const double* point) { return closure->contains({point}); }};
  for (const Primitive::Side& side : closure->extent()) test.axes.push_back(side.axis);
  return test;
}

void finish_shape(const Parser& parser) {
  if (parser.peek().kind == Token::Kind::End) return;
  parser.fail(parser.peek(), fmt::format("unexpected '{}'; shapes are joined by + (union), - "
                                         "(difference) and * (intersection)",
                                         expr::abridged(parser.peek().spelling)));
}

}  // namespace jetpinn::geometry
