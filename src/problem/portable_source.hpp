#pragma once

#include "problem/problem.hpp"

namespace jetpinn::problem {

/// The source to store with a trained model. Its last overrides spell out every setting that
/// evaluation depends on, so that no later default can change the model, and neither its file's
/// name nor its overrides name a local folder.
Source portable_source(const Problem& problem);

}  // namespace jetpinn::problem
