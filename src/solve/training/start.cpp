#include "solve/training/start.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "network/initialization.hpp"

namespace jetpinn::solver {

std::vector<double> finite_start(const ir::Model& model, std::uint64_t seed,
                                 backend::Backend& backend, backend::VectorId scratch,
                                 const Journal& journal) {
  std::vector<double> parameters;
  for (const double level : {0.0, 1.0, 0.5, -1.0, 10.0}) {
    parameters = network::initial_parameters(model, seed);
    if (level != 0) network::level_outputs(model, level, parameters);
    backend.write(scratch, parameters);
    const std::vector<double> losses = backend.losses(scratch);
    if (!std::isfinite(std::reduce(losses.begin(), losses.end()))) continue;
    if (level != 0) {
      journal.log(fmt::format(
          "the loss is not finite near zero, so the fields start at {} times their scale", level));
    }
    break;
  }
  return parameters;
}

}  // namespace jetpinn::solver
