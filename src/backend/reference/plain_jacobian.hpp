#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "backend/jacobian.hpp"

namespace jetpinn::backend::reference {

using Matrix = std::vector<std::vector<double>>;  // [row][column]

/// The textbook's loops, on the matrix that `rows_at` gives for a vector of parameters.
std::unique_ptr<Jacobian> make_plain_jacobian(std::function<Matrix(VectorId)> rows_at);

}  // namespace jetpinn::backend::reference
