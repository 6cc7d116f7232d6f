#include "geometry/region.hpp"

#include <algorithm>
#include <utility>

#include "geometry/cells.hpp"

namespace jetpinn::geometry {

Region::Region(Shapes shapes) : shapes_(std::move(shapes)), shape_(shapes_.box()) {}

Region::Region(expr::Scope& scope, Shapes shapes, const expr::Text& text)
    : Region(std::move(shapes)) {
  expr::Parser parser(scope, text);
  const Shape shape = shapes_.parse(parser).within(whole_box(axes()));
  finish_shape(parser);
  if (shape.is_everything()) return;
  shape_ = shape_ & shape;
  closure_ = make_closure(axes(), shape_, space_axes(axes()));
  const std::vector<Cell> cells = make_cells(scope.graph(), *this, axes(), {Piece()}, text);
  if (cells.empty()) text.fail(0, "this region has no points in the domain's box");
}

bool Region::contains(std::span<const double> point) const {
  return std::equal(axes().begin(), axes().end(), point.begin(), point.end(),
                    [](const Axis& axis, double x) { return axis.contains(x); }) &&
         (is_box() || closure_->contains({point.data()}));
}

}  // namespace jetpinn::geometry
