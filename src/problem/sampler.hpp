#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "expr/evaluator.hpp"
#include "problem/statement.hpp"

namespace jetpinn::problem {

/// Points, as `expr::Inputs` reads them.
struct Sample {
  std::size_t count = 0;
  std::vector<double> coordinates = {};
  std::vector<double> normals = {};
  std::vector<double> givens = {};

  expr::Inputs inputs() const { return {coordinates.data(), normals.data(), givens.data()}; }
};

/// Where a term's points come from: a place, or rows of data.
class Sampler {
 public:
  /// It has no points.
  Sampler() = default;
  Sampler(geometry::Place place, std::size_t axes, bool with_normals);
  /// The rows within the bounds of `axes`. The observations must outlive the sampler.
  Sampler(const Observations& observations, const std::vector<Axis>& axes);

  bool empty() const { return !place_ && rows_.empty(); }
  std::size_t rows() const { return rows_.size(); }

  /// As many points as there are rows gives them all in order; fewer are spread evenly over them.
  Sample draw(geometry::Method method, geometry::Random& random, std::size_t count) const;

 private:
  Sample draw_rows(geometry::Random& random, std::size_t count) const;

  std::size_t axes_ = 0;
  std::optional<geometry::Place> place_;
  bool with_normals_ = false;
  const Observations* observations_ = nullptr;
  std::vector<std::size_t> rows_;
};

/// At most `count` of a requirement's points in continuous time, whatever the run's seed.
Sample survey(const Statement& statement, const Requirement& requirement, std::size_t count);

bool uses_normals(const expr::Graph& graph, const Requirement& requirement);

// Expressions of what a data entry's sampler gives for its quantity at `index`.

/// `quantity - observed`, and exactly 0 in the gaps.
expr::Id misfit(expr::Graph& graph, expr::Id quantity, const Observed& observed, std::size_t index);
expr::Id sigma(expr::Graph& graph, std::size_t index);

}  // namespace jetpinn::problem
