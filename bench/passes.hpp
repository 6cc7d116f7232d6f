#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "problem/problem.hpp"

namespace jetpinn::bench {

using MakeBackend = std::function<std::unique_ptr<backend::Backend>(const ir::Model&)>;

/// Registers the benchmark `<pass>/<label>` for each pass.
void register_passes(const std::string& label, const problem::Problem& problem,
                     const MakeBackend& make_backend);

}  // namespace jetpinn::bench
