#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "expr/scope.hpp"
#include "geometry/place.hpp"
#include "problem/data.hpp"
#include "problem/discrete_time.hpp"
#include "problem/options.hpp"
#include "problem/problem.hpp"
#include "problem/tables.hpp"

namespace jetpinn::problem {

/// The top-level equations, one condition or one data entry, in physical units and continuous time.
struct Requirement {
  enum class Kind { Equations, Condition, Data };
  /// Where its points lie in time. `Pinned` has some at fixed times, but not all at one end.
  enum class When { Throughout, Start, End, Pinned };

  Kind kind = Kind::Equations;
  When when = When::Throughout;
  std::string name;
  expr::Origin origin;
  double weight = 1;
  std::vector<std::string> texts;   // of the equations, or the observed quantities
  std::vector<Equation> equations;  // for data, `quantity - observed` and 0 in the gaps

  // Equations and conditions.
  expr::Text on;
  std::optional<geometry::Place> place;
  std::optional<std::size_t> kept_points;
  std::string setting;  // that gives them

  Observations observations;

  bool is_data() const { return kind == Kind::Data; }
  bool has_sigma(std::size_t equation) const {
    return is_data() && !observations.quantities[equation].sigmas.empty();
  }
  std::vector<expr::Id> residuals() const;
};

/// An entry of [unknowns].
struct UnknownStatement {
  std::string name;
  double start = 0;
  std::optional<std::pair<double, double>> range = {};
};

/// Which fields a network gives, and of which axes. In discrete time these include t.
struct NetworkRole {
  std::vector<int> fields;
  std::vector<int> inputs;
};

/// A problem, read and checked but not yet scaled or lowered.
struct Statement {
  expr::Scope scope;
  geometry::Region region;
  InputFiles files;
  std::vector<std::string> fields;
  std::vector<NetworkRole> networks;
  std::vector<Table> tables;
  std::string region_text;  // empty for the box

  std::vector<UnknownStatement> unknowns = {};
  Options options = {};
  std::optional<Reference> reference = {};
  std::vector<Requirement> requirements = {};
  std::vector<std::string> notes = {};

  // In discrete time.
  Tableau tableau = {};
  std::optional<DiscreteTime> discrete = {};  // only with requirements

  const std::vector<Axis>& axes() const { return region.axes(); }
  std::optional<int> time_axis() const;
  bool is_steady(const NetworkRole& network) const;
  /// Those of the requirements that have a weight.
  std::vector<expr::Id> weighted_residuals() const;
  /// The values of the definitions that depend on a field.
  std::vector<expr::Id> derived_quantities() const;
};

Statement read_statement(const Setting& root, const Source& source, Purpose purpose);

/// A number or test that has a value at any point, and so does not use the normal.
expr::Value parse_quantity(expr::Scope& scope, const expr::Text& text);
/// One that depends on no field or unknown either.
expr::Value parse_fixed(expr::Scope& scope, const expr::Text& text);

}  // namespace jetpinn::problem
