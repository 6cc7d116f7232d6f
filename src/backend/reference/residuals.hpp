#pragma once

#include <span>
#include <vector>

#include "backend/reference/tape.hpp"
#include "ir/model.hpp"

namespace jetpinn::backend::reference {

/// One point's residuals. It never runs the term's adjoint program, so it can judge that too.
std::vector<Scalar> evaluate_residuals(const ir::Model& model, const ir::Term& term,
                                       std::span<const Scalar> parameters,
                                       std::span<const double> columns);

}  // namespace jetpinn::backend::reference
