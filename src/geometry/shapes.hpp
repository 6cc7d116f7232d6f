#pragma once

// shape  = common {("+" | "-") common}
// common = basic {"*" basic}
// basic  = "box" | name | function "(" arguments ")" | "(" shape ")"

#include <memory>
#include <vector>

#include "expr/parser.hpp"
#include "geometry/primitive_reader.hpp"
#include "geometry/shape.hpp"

namespace jetpinn::geometry {

/// The entries of [shapes], and the reader of shape expressions. Cheap to copy; it keeps no
/// reference to a scope. Failures throw InputError.
///
/// Shapes need the axes' bounds, which need a scope, whose definitions may use `inside(...)`. So a
/// first scope passes over those, and the final one has `parse_test` as its `read_shape`.
class Shapes {
 public:
  /// `axes` are the domain's and then the parameters. `definitions` are the scope's `shapes`; all
  /// are read and checked here. `read_table` is kept, for later expressions that name a file.
  Shapes(expr::Scope& scope, std::vector<Axis> axes,
         const std::vector<expr::Declarations::Definition>& definitions = {},
         ReadTable read_table = {});

  const std::vector<Axis>& axes() const;
  /// The domain's box, along the space axes.
  const PrimitivePtr& box() const;

  /// Whether a shape's name or function stands `ahead` of the parser's cursor.
  bool starts_at(const expr::Parser& parser, std::size_t ahead) const;
  /// Reads a shape expression at the parser's cursor.
  Shape parse(expr::Parser& parser) const;
  /// The same for `inside(...)`, which takes in the surface, give or take rounding.
  expr::ShapeTest parse_test(expr::Parser& parser) const;

 private:
  class Library;

  std::shared_ptr<Library> library_;
};

/// Refuses whatever is left of a text that is one shape expression.
void finish_shape(const expr::Parser& parser);

}  // namespace jetpinn::geometry
