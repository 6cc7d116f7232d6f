#pragma once

#include <span>
#include <vector>

#include "backend/reference/jets.hpp"
#include "ir/model.hpp"

namespace jetpinn::backend::reference {

/// The parameters, and then the model's derived weights.
std::vector<Scalar> derive_weights(const ir::Model& model, std::vector<Scalar> parameters);

/// One point's residuals, as [equation][stage]. It never runs the term's adjoint program, so it can
/// judge that too.
std::vector<Scalar> evaluate_residuals(const ir::Model& model, const ir::Term& term,
                                       std::span<const Scalar> weights,
                                       std::span<const double> columns);

/// The same, given each evaluation's jets.
std::vector<Scalar> residuals_of_jets(const ir::Term& term, const std::vector<Jets>& jets,
                                      std::span<const double> columns);

}  // namespace jetpinn::backend::reference
