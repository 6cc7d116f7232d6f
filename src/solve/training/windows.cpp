#include "solve/training/windows.hpp"

#include <algorithm>
#include <cmath>

#include "solve/training/field_probe.hpp"
#include "solve/training/sensitivity.hpp"
#include "solve/window/window_evaluator.hpp"

namespace jetpinn::solver {
namespace {

/// It keeps no evaluator, since thousands of windows would each hold on to one.
problem::StartValues values_of(const problem::Problem& whole, const Window& previous) {
  // Without its own start values, so that windows do not hold on to all before them.
  const problem::Axis& time = time_of(previous.problem);
  const Window source{
      whole.window(time.low, time.high, {}).with_architectures(previous.problem.architectures()),
      previous.parameters};

  return [=](const std::vector<std::string>& quantities, std::span<const double> coordinates) {
    const std::vector<double> by_point = WindowEvaluator(source, quantities, 1)(coordinates);
    const std::size_t points = by_point.size() / quantities.size();
    std::vector<double> by_quantity(by_point.size());
    for (std::size_t i = 0; i < by_point.size(); ++i) {
      by_quantity[i % quantities.size() * points + i / quantities.size()] = by_point[i];
    }
    return by_quantity;
  };
}

}  // namespace

const problem::Axis& time_of(const problem::Problem& problem) {
  return *std::ranges::find_if(problem.axes(), &problem::Axis::is_time);
}

bool ends_before(const problem::Problem& part, const problem::Problem& whole) {
  return !std::ranges::equal(part.axes(), whole.axes(), {}, &problem::Axis::high,
                             &problem::Axis::high);
}

problem::Problem window_after(const problem::Problem& whole, const Window* previous, double high) {
  if (previous == nullptr) return whole.window(time_of(whole).low, high, {});
  return whole.window(time_of(previous->problem).high, high, values_of(whole, *previous))
      .with_architectures(previous->problem.architectures());
}

double drift_across(const problem::Problem& whole, const std::vector<Outcome>& outcomes,
                    Journal& journal) {
  constexpr backend::VectorId kParameters = 0;
  constexpr int kIterations = 3;
  double drift = 0;
  std::optional<Window> second;
  for (const Outcome& outcome : outcomes) {
    const Window& first = outcome.window;
    journal.poll(journal.last_row().optimizer, true);
    if (journal.stop() == Ending::Interrupted ||
        !jacobian_is_affordable(first.problem, Counts::Own))
      break;
    const problem::Problem problem =
        window_after(whole, second ? &*second : nullptr, time_of(first.problem).high)
            .with_architectures(first.problem.architectures());
    const auto backend = journal.make_backend(problem.model(), ir::Precision::F64);
    DescentState state = for_inspection(afresh(outcome.state));
    state.damping = std::min(outcome.state.damping, 1e-9);
    Descent descent(problem, *backend, kParameters, state);
    backend->write(kParameters, first.parameters);
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      descent.sample();
      if (descent.linearize()) descent.step();
    }
    second = {problem, backend->read(kParameters)};
    FieldProbe probe(problem);
    drift = std::max(drift, probe.relative_change(probe.values(second->parameters),
                                                  probe.values(first.parameters)));
  }
  return drift;
}

}  // namespace jetpinn::solver
