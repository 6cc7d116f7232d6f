#include "solve/trained_model.hpp"

#include "problem/statement.hpp"

namespace jetpinn::solver {

const std::vector<double>& constants_of(const Window& window) {
  return window.constants.empty() ? window.problem.model().derived : window.constants;
}

std::optional<std::size_t> time_axis(const problem::Problem& problem) {
  return problem.statement().time_axis();
}

}  // namespace jetpinn::solver
