#pragma once

#include <cstdint>
#include <vector>

#include "solve/training/journal.hpp"

namespace jetpinn::solver {

/// Random parameters at which the loss on the backend's points is finite, if it can find any. A
/// network starts around zero, where log(u) or 1/u has no value. Overwrites the vector `scratch`.
std::vector<double> finite_start(const ir::Model& model, std::uint64_t seed,
                                 backend::Backend& backend, backend::VectorId scratch,
                                 const Journal& journal);

}  // namespace jetpinn::solver
