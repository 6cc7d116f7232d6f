#pragma once

#include <map>
#include <vector>

#include "expr/directions.hpp"

namespace jetpinn::expr {

/// How one evaluation carries the derivatives that a term needs of it.
struct Carriage {
  ir::JetLayout layout;
  std::map<Partial, Recipe> recipes;  // of the physical derivatives; one that is missing is 0
};

/// `half_lengths` gives, for each of the network's inputs, the length of one scaled unit.
Carriage fewest_components(const std::vector<Form>& forms, const std::vector<double>& half_lengths);

}  // namespace jetpinn::expr
