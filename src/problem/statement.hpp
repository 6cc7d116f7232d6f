#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expr/scope.hpp"
#include "geometry/place.hpp"
#include "problem/options.hpp"
#include "problem/problem.hpp"

namespace jetpinn::problem {

/// The top-level equations, or one condition.
struct Requirement {
  std::string name;
  double weight = 1;
  std::vector<std::string> equations;
  std::vector<expr::Id> residuals;
  geometry::Place place;
  TermPoints points;
};

/// A problem, read and checked but not yet lowered.
struct Statement {
  expr::Scope scope;
  std::vector<Axis> axes;
  std::vector<std::string> fields;
  Options options;
  std::vector<Requirement> requirements;
  std::optional<Reference> reference;
};

Statement read_statement(const Source& source);

/// A number or test that depends on no field.
expr::Value parse_fixed(expr::Scope& scope, const expr::Text& text);

}  // namespace jetpinn::problem
