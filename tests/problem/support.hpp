#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "backend/reference/reference_backend.hpp"
#include "jetpinn/error.hpp"
#include "network/initialization.hpp"
#include "problem/problem.hpp"

namespace jetpinn::problem {

using Numbers = std::vector<double>;
using Overrides = std::vector<std::string>;

/// Nine lines; more may follow.
inline const std::string kHeat = R"toml(fields = ["u"]
equations = ["u_t = u_xx"]
conditions = [
  { on = "t = 0", equations = "u = sin(pi*x)" },
  { on = "boundary", equations = "u = 0" },
]
[domain]
x = [0, 1]
t = [0, 2]
)toml";

inline Problem read(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return Problem({text, "cases/p.toml", overrides});
}

/// The message that the problem is refused with.
inline std::string refusal(const std::string& text,
                           const std::vector<std::string>& overrides = {}) {
  try {
    read(text, overrides);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline void expect_refusal(const std::string& message, const std::string& start,
                           const std::string& cause) {
  EXPECT_TRUE(message.starts_with(start)) << message << "\nshould start with " << start;
  EXPECT_NE(message.find(cause), std::string::npos) << message << "\nshould say " << cause;
}

inline std::string at_line(int line) { return "cases/p.toml:" + std::to_string(line) + ": "; }

/// Of the untrained networks, as [equation][stage][point].
inline Numbers results_of(const ir::Model& model, const ir::Points& points, int term = 0) {
  const auto backend = backend::make_reference_backend(model);
  backend->reserve_vectors(1);
  backend->write(0, network::initial_parameters(model, 1));
  backend->set_points(term, points);
  return backend->residuals(0, term);
}

/// As [quantity][point].
inline Numbers values_at(const Problem& problem, const std::vector<std::string>& texts,
                         std::span<const double> coordinates) {
  const Quantities quantities = problem.quantities(texts);
  return results_of(quantities.model(), quantities.points(coordinates));
}

inline double quantity_at(const Problem& problem, const std::string& text, const Numbers& point) {
  return values_at(problem, {text}, point).at(0);
}

/// Some of a term's points, with their residuals.
struct Probed {
  std::vector<Numbers> points;
  Numbers residuals;  // [equation][stage][point]

  double residual(std::size_t row, std::size_t point) const {
    return residuals.at(row * points.size() + point);
  }
};

/// All of the points if the term is exhaustive, and else three.
inline Probed probe(const Problem& problem, int term, std::int64_t batch = 0) {
  const TermPoints& all = problem.term_points(term);
  const ir::Points points =
      problem.sample(term, {0, Stream::Training, batch, 1, all.exhaustive ? all.count : 3});
  Probed probed{{}, results_of(problem.model(), points, term)};
  for (std::size_t i = 0; i < points.count; ++i) {
    probed.points.push_back(problem.coordinates_of(points, 0, i));
  }
  return probed;
}

inline std::vector<std::string> term_names(const Problem& problem) {
  std::vector<std::string> names;
  for (const ir::Term& term : problem.model().terms) names.push_back(term.name);
  return names;
}

}  // namespace jetpinn::problem
