#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace jetpinn::backend {

/// Slow, plain and in double precision. It shares no arithmetic with the kernels, so that it can
/// judge them.
std::unique_ptr<Backend> make_reference_backend(const ir::Model& model);

}  // namespace jetpinn::backend
