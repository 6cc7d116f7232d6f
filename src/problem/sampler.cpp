#include "problem/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace jetpinn::problem {
namespace {

/// The givens of each observed quantity.
enum class Given { Value, IsObserved, Sigma, Count };

int given_index(std::size_t quantity, Given given) {
  return static_cast<int>(quantity) * static_cast<int>(Given::Count) + static_cast<int>(given);
}

}  // namespace

Sampler::Sampler(geometry::Place place, std::size_t axes, bool with_normals)
    : axes_(axes), place_(std::move(place)), with_normals_(with_normals) {}

Sampler::Sampler(const Observations& observations, const std::vector<Axis>& axes)
    : axes_(axes.size()), observations_(&observations) {
  const auto time = std::ranges::find_if(axes, &Axis::is_time);
  for (std::size_t row = 0; row < observations.rows(); ++row) {
    if (time == axes.end() ||
        time->contains(observations.coordinates[row * axes_ + (time - axes.begin())])) {
      rows_.push_back(row);
    }
  }
}

Sample Sampler::draw(geometry::Method method, geometry::Random& random, std::size_t count) const {
  if (empty() || count == 0) return {};
  if (!place_) return draw_rows(random, count);
  Sample sample{count, std::vector<double>(axes_ * count)};
  if (with_normals_) sample.normals.resize(axes_ * count);
  place_->sample(method, random, count, sample.coordinates.data(),
                 with_normals_ ? sample.normals.data() : nullptr);
  return sample;
}

Sample Sampler::draw_rows(geometry::Random& random, std::size_t count) const {
  const std::vector<Observed>& quantities = observations_->quantities;
  Sample sample{count, std::vector<double>(axes_ * count)};
  sample.givens.resize(given_index(quantities.size(), Given::Value) * count);
  for (std::size_t point = 0; point < count; ++point) {
    const std::size_t row = rows_[(point * rows_.size() + random.bits() % rows_.size()) / count];
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      sample.coordinates[axis * count + point] = observations_->coordinates[row * axes_ + axis];
    }
    for (std::size_t i = 0; i < quantities.size(); ++i) {
      const auto give = [&](Given given, double number) {
        sample.givens[given_index(i, given) * count + point] = number;
      };
      const double value = quantities[i].values[row];
      give(Given::Value, std::isnan(value) ? 0 : value);
      give(Given::IsObserved, std::isnan(value) ? 0 : 1);
      give(Given::Sigma, quantities[i].sigmas.empty() ? 1 : quantities[i].sigmas[row]);
    }
  }
  return sample;
}

Sample survey(const Statement& statement, const Requirement& requirement, std::size_t count) {
  geometry::Random random(0, 0, 0);
  if (requirement.is_data()) {
    const Sampler rows(requirement.observations, statement.axes());
    return rows.draw(geometry::Method::Sobol, random, std::min(count, rows.rows()));
  }
  const geometry::Place& place = *requirement.place;
  return Sampler(place, statement.axes().size(), uses_normals(statement.scope.graph(), requirement))
      .draw(geometry::Method::Sobol, random, place.dimension() == 0 ? place.cell_count() : count);
}

bool uses_normals(const expr::Graph& graph, const Requirement& requirement) {
  return std::ranges::any_of(requirement.equations, [&](const Equation& equation) {
    return graph[equation.residual].has_normal;
  });
}

expr::Id misfit(expr::Graph& graph, expr::Id quantity, const Observed& observed,
                std::size_t index) {
  const expr::Id difference =
      graph.subtract(quantity, graph.given(given_index(index, Given::Value)));
  if (std::ranges::none_of(observed.values, [](double value) { return std::isnan(value); })) {
    return difference;
  }
  const expr::Id is_observed = graph.apply(expr::Opcode::Less, expr::kZero,
                                           graph.given(given_index(index, Given::IsObserved)));
  return graph.select(is_observed, difference, expr::kZero);
}

expr::Id sigma(expr::Graph& graph, std::size_t index) {
  return graph.given(given_index(index, Given::Sigma));
}

}  // namespace jetpinn::problem
