#pragma once

// shape  = common {("+" | "-") common}
// common = basic {"*" basic}
// basic  = "box" | name | function "(" arguments ")" | "(" shape ")"

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "expr/parser.hpp"
#include "geometry/axis.hpp"
#include "io/csv_reader.hpp"

namespace jetpinn::geometry {

/// Reads the file that a polygon names. Throws InputError.
using ReadTable =
    std::function<io::CsvTable(const expr::Text& name, const io::CsvRequest& request)>;

/// Whether a point (physical, by axis) lies in a closed shape, give or take rounding.
using Membership = std::function<bool(std::span<const double> point)>;

/// The entries of [shapes], and the reader of shape expressions. Cheap to copy; it keeps no
/// reference to the scope. Failures throw InputError.
class Shapes {
 public:
  /// `axes` are the domain's and then the parameters. Reads and checks every definition.
  Shapes(expr::Scope& scope, std::vector<Axis> axes,
         const std::vector<expr::Declarations::Definition>& definitions = {},
         ReadTable read_table = {});

  /// For `inside(...)`: reads a shape expression at the parser's cursor.
  Membership parse_membership(expr::Parser& parser) const;
  Membership parse_membership(expr::Scope& scope, const expr::Text& text) const;
};

}  // namespace jetpinn::geometry
