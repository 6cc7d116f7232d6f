#pragma once

// Runs lowered terms on stand-ins for the networks: sums of exponentials, whose jets are known in
// closed form. The same closed forms, as plain definitions, say what the results must be.

#include <random>
#include <string>
#include <vector>

#include "expr/lower.hpp"
#include "expr/scope.hpp"

namespace jetpinn::expr {

using Numbers = std::vector<double>;

struct Rig {
  Declarations declarations;
  Frame frame;
  Numbers point;
  double tolerance = 1e-11;
};

/// Lowers the texts as one term, and checks its residual and adjoint programs at every stage.
ir::Term checked_term(const Rig& setup, const std::vector<std::string>& texts, std::mt19937& random,
                      Purpose purpose = Purpose::Training);

}  // namespace jetpinn::expr
