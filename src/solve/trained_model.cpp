#include "solve/trained_model.hpp"

#include "problem/statement.hpp"

namespace jetpinn::solver {

std::optional<std::size_t> time_axis(const problem::Problem& problem) {
  return problem.statement().time_axis();
}

}  // namespace jetpinn::solver
