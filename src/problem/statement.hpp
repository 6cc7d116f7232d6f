#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "expr/scope.hpp"
#include "geometry/place.hpp"
#include "problem/options.hpp"
#include "problem/problem.hpp"

namespace jetpinn::problem {

/// The top-level equations, one condition or one data entry, in physical units and continuous time.
struct Requirement {
  std::string name;
  expr::Origin origin;
  double weight = 1;
  TermPoints points;

  // Equations and conditions.
  std::optional<geometry::Place> place;
  std::vector<std::string> equations;
  std::vector<expr::Id> residuals;
};

/// An entry of [unknowns].
struct UnknownStatement {
  std::string name;
  double start = 0;
  std::optional<std::pair<double, double>> range;
  std::optional<double> size;  // from [scales]
};

/// What [scales] and `run.scaling` say. Each entry is empty where the user gave none.
struct ScaleSettings {
  bool automatic = true;                      // false for "inputs"
  std::vector<std::optional<double>> sizes;   // by field
  std::vector<std::optional<double>> shifts;  // by field
};

/// A problem, read and checked but not yet lowered.
struct Statement {
  expr::Scope scope;
  std::vector<Axis> axes = {};      // the domain's, and then the parameters
  std::vector<bool> periodic = {};  // by axis
  std::vector<std::string> fields = {};
  std::vector<UnknownStatement> unknowns = {};
  int stages = 0;  // q in discrete time
  Options options = {};
  ScaleSettings scale_settings = {};
  std::vector<FieldScale> field_scales = {};
  std::vector<Requirement> requirements = {};
  std::optional<Reference> reference = {};
  std::vector<std::string> notes = {};
};

Statement read_statement(const Source& source);

/// A number or test that depends on no field.
expr::Value parse_fixed(expr::Scope& scope, const expr::Text& text);

}  // namespace jetpinn::problem
