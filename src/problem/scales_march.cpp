#include "problem/scales_march.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <list>
#include <utility>

namespace jetpinn::problem {
namespace {

constexpr std::size_t kMostFields = 12;
constexpr double kFirstStep = 1e-14;  // of the axis; steps grow from here, to catch any transient
constexpr double kStepGrowth = 1.5;
constexpr double kLongestStep = 1.0 / 256;
constexpr int kNewtonSteps = 30;
constexpr double kSolved = 1e-8;  // after which one more Newton step reaches rounding
constexpr double kNudge = 1e-6;   // of an amplitude; so also the largest gain that can be seen

using State = std::vector<std::array<double, math::kMaxOrder + 1>>;  // [field][order]

/// The unknown of a Newton step that an entry of the state moves with, and how fast.
struct Link {
  int unknown = -1;
  double slope = 0;
};
using Links = std::vector<std::array<Link, math::kMaxOrder + 1>>;

/// Gauss-Jordan elimination; each row ends with its right side. Singular rows give NaN.
std::vector<double> solve_linear(std::vector<std::vector<double>> rows) {
  const std::size_t n = rows.size();
  for (std::size_t k = 0; k < n; ++k) {
    for (std::size_t i = k + 1; i < n; ++i) {
      if (std::fabs(rows[i][k]) > std::fabs(rows[k][k])) std::swap(rows[i], rows[k]);
    }
    for (std::size_t i = 0; i < n; ++i) {
      const double factor = rows[i][k] / rows[k][k];
      for (std::size_t j = k; i != k && j <= n; ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  std::vector<double> solution(n);
  for (std::size_t k = 0; k < n; ++k) solution[k] = rows[k][n] / rows[k][k];
  return solution;
}

bool is_initial_value_problem(const ScaleRequest& request) {
  const auto is_marchable = [&](const ScaleTerm& term) {
    if (term.is_data || term.count == 0) return false;
    return term.interior || (!varies_along(term, request.axes, 0) &&
                             end_of(request.axes[0], term.coordinates[0]) == 0);
  };
  return request.fields.size() <= kMostFields && std::ranges::all_of(request.terms, is_marchable) &&
         std::all_of(request.axes.begin() + 1, request.axes.end(),
                     [](const Axis& axis) { return axis.is_parameter(); });
}

class Marcher {
 public:
  Marcher(expr::Graph& graph, const ScaleRequest& request)
      : request_(request), orders_(request.fields.size()) {
    for (const ScaleTerm& term : request.terms) {
      const ScaleTerm& one = terms_.emplace_back(thinned(term, 1));
      for (const expr::Id residual : term.residuals) {
        (term.interior ? equations_ : conditions_).emplace_back(graph, residual, one);
      }
    }
    for (const Relation& equation : equations_) {
      for (const int field : equation.fields()) {
        orders_[field] = std::max(orders_[field], equation.highest_order(field));
      }
    }
    double step = kFirstStep;
    for (double done = 0; done < 1; done += steps_.back()) {
      steps_.push_back(step);
      step = std::min(step * kStepGrowth, kLongestStep);
    }
  }

  /// As shares of the axis.
  const std::vector<double>& steps() const { return steps_; }

  std::optional<State> start() const {
    Links links(orders_.size());
    int count = 0;
    for (std::size_t field = 0; field < orders_.size(); ++field) {
      for (int order = 0; order < orders_[field]; ++order) links[field][order] = {count++, 1};
    }
    State state(orders_.size());
    const bool square = count == std::ssize(conditions_) && equations_.size() == orders_.size();
    if (square && count > 0 && satisfy(conditions_, 0, links, state)) return state;
    return std::nullopt;
  }

  /// The state after each step of the two-step backward difference formula; empty on failure.
  std::vector<State> path(const State& start) const {
    std::vector<State> states = {start, start};
    double done = 0;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const double ratio = i == 0 ? 0 : steps_[i] / steps_[i - 1];
      const double reach = steps_[i] * length_of(request_.axes[0]) * (1 + ratio) / (1 + 2 * ratio);
      State state = states[i + 1];
      Links links(orders_.size());
      for (int field = 0; field < std::ssize(orders_); ++field) {
        links[field][orders_[field]] = {field, 1};
        for (int order = orders_[field] - 1; order >= 0; --order) {
          double& value = state[field][order];
          value += (value - states[i][field][order]) * ratio * ratio / (1 + 2 * ratio) +
                   reach * state[field][order + 1];
          links[field][order] = {field, reach * links[field][order + 1].slope};
        }
      }
      done += steps_[i];
      if (!satisfy(equations_, std::min(done, 1.0), links, state)) return {};
      states.push_back(std::move(state));
    }
    states.erase(states.begin(), states.begin() + 2);
    return states;
  }

 private:
  /// One row of Newton's system, and the size of the equation's terms.
  std::pair<std::vector<double>, double> linearise(const Relation& relation, std::size_t unknowns,
                                                   const std::vector<double>& point,
                                                   const Links& links, const State& state) const {
    const auto value_of = [&](const Relation::Leaf& leaf) {
      return leaf.is_field() ? state[leaf.node.field()][leaf.order()]
                             : request_.unknowns[leaf.node.arguments[0]].start;
    };
    const Relation::Values values = relation.evaluate(
        point.data(), [&](const auto& leaf, std::span<double> out) { out[0] = value_of(leaf); });
    std::vector<double> row(unknowns + 1);
    row.back() = -values.residual()[0];
    double size = 0;
    for (std::size_t i = 0; i < relation.leaves().size(); ++i) {
      const Relation::Leaf& leaf = relation.leaves()[i];
      if (!leaf.is_field()) continue;
      const Link link = links[leaf.node.field()][leaf.order()];
      if (link.unknown >= 0) row[link.unknown] += values.slope(i)[0] * link.slope;
      size += std::fabs(values.slope(i)[0] * value_of(leaf));
    }
    return {row, size};
  }

  /// Newton's method, at that share of the axis and the middle of the parameters.
  bool satisfy(const std::vector<Relation>& relations, double share, const Links& links,
               State& state) const {
    std::vector<double> point;
    for (const Axis& axis : request_.axes) {
      point.push_back(axis.physical(axis.is_parameter() ? 0 : 2 * share - 1));
    }
    std::vector<double> first(relations.size());
    for (int iteration = 0; iteration < kNewtonSteps; ++iteration) {
      std::vector<std::vector<double>> rows;
      bool solved = true;
      for (std::size_t e = 0; e < relations.size(); ++e) {
        auto [row, size] = linearise(relations[e], relations.size(), point, links, state);
        first[e] = std::max(first[e], std::fabs(row.back()));
        solved &= std::fabs(row.back()) <= kSolved * (size + first[e]);
        rows.push_back(std::move(row));
      }
      const std::vector<double> step = solve_linear(std::move(rows));
      if (!std::ranges::all_of(step, [](double x) { return std::isfinite(x); })) return false;
      for (std::size_t field = 0; field < state.size(); ++field) {
        for (int order = 0; order <= orders_[field]; ++order) {
          const Link link = links[field][order];
          if (link.unknown >= 0) state[field][order] += link.slope * step[link.unknown];
        }
      }
      if (solved) return true;
    }
    return false;
  }

  const ScaleRequest& request_;
  std::list<ScaleTerm> terms_;  // the relations point into it
  std::vector<Relation> equations_;
  std::vector<Relation> conditions_;
  std::vector<int> orders_;  // by field
  std::vector<double> steps_;
};

FieldGuess summary(const std::vector<State>& path, const std::vector<double>& steps, int field,
                   const std::vector<Axis>& axes) {
  double low = INFINITY;
  double high = -low;
  double travel = 0;  // ∫ rate² over the axis
  for (std::size_t i = 0; i < path.size(); ++i) {
    low = std::min(low, path[i][field][0]);
    high = std::max(high, path[i][field][0]);
    travel += steps[i] * path[i][field][1] * path[i][field][1];
  }
  FieldGuess guess{(low + high) / 2, (high - low) / 2, Wavenumbers(axes.size())};
  guess.wavenumbers[0] = std::max(std::sqrt(travel) / guess.amplitude, 1 / length_of(axes[0]));
  return guess;
}

double gain(const std::vector<State>& path, const std::vector<State>& nudged,
            const std::vector<FieldGuess>& fields) {
  double largest = kNudge;
  for (std::size_t i = 0; i < nudged.size(); ++i) {
    for (std::size_t field = 0; field < fields.size(); ++field) {
      const double change = std::fabs(nudged[i][field][0] - path[i][field][0]);
      largest = std::max(largest, change / fields[field].amplitude);
    }
  }
  return largest / kNudge;
}

}  // namespace

std::optional<March> march(expr::Graph& graph, const ScaleRequest& request) {
  if (!is_initial_value_problem(request)) return std::nullopt;
  const Marcher marcher(graph, request);
  const std::optional<State> start = marcher.start();
  const std::vector<State> path = start ? marcher.path(*start) : std::vector<State>();
  if (path.empty()) return std::nullopt;
  March result;
  for (int field = 0; field < std::ssize(request.fields); ++field) {
    const FieldGuess& guess =
        result.fields.emplace_back(summary(path, marcher.steps(), field, request.axes));
    // A field that never moves, perhaps because of an unknown's start, shows no amplitude.
    if (guess.amplitude <= kSolved * std::fabs(guess.shift)) return std::nullopt;
  }
  for (std::size_t field = 0; field < result.fields.size(); ++field) {
    State nudged = *start;
    nudged[field][0] += kNudge * result.fields[field].amplitude;
    result.gains.push_back(gain(path, marcher.path(nudged), result.fields));
  }
  return result;
}

}  // namespace jetpinn::problem
