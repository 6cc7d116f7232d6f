// Every timed call ends by fetching a result, so that it includes the device's work.

#include "bench/passes.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <numeric>

#include "jetpinn/error.hpp"
#include "network/initialization.hpp"

namespace jetpinn::bench {
namespace {

using backend::Backend;
using backend::VectorId;
using benchmark::State;
using problem::Problem;

constexpr VectorId kParameters = 0;
constexpr VectorId kGradient = 1;
constexpr VectorId kMean = 2;
constexpr VectorId kMeanSquare = 3;
constexpr VectorId kDirection = 4;
constexpr VectorId kFirstPair = 5;

/// Training fetches a loss this often.
constexpr benchmark::IterationCount kStepsPerRun = 100;

/// Beyond this, one iteration of Levenberg-Marquardt takes seconds and gigabytes.
constexpr int kMostLmParameters = 4000;
constexpr double kRowsPerParameter = 2;

int term_count(const Problem& problem) { return static_cast<int>(problem.model().terms.size()); }

ir::Points draw(const Problem& problem, int term, std::int64_t batch) {
  const std::size_t count = problem.term_points(term).count;
  return count == 0 ? ir::Points{} : problem.sample(term, {.first_batch = batch, .count = count});
}

void load_batch(const Problem& problem, Backend& backend, std::int64_t batch) {
  for (int term = 0; term < term_count(problem); ++term) {
    backend.set_points(term, draw(problem, term, batch));
  }
}

double sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double squared_length(Backend& backend, VectorId vector) {
  return backend.dots({&vector, 1}, {&vector, 1}).front();
}

/// Times `work`, which does `iterations` at once and returns a number that depends on them.
template <class Work>
void measure(State& state, benchmark::IterationCount iterations, Work work) {
  double result = work();  // allocations and graph capture happen here
  while (state.KeepRunningBatch(iterations)) result += work();
  if (!std::isfinite(result)) state.SkipWithError("the result is not finite");
}

void losses(State& state, const Problem& /*problem*/, Backend& backend) {
  measure(state, 1, [&] { return sum(backend.losses(kParameters)); });
}

void gradient(State& state, const Problem& /*problem*/, Backend& backend) {
  measure(state, 1, [&] { return sum(backend.gradient(kParameters, kGradient)); });
}

/// Drawing one batch of every term, and handing it to the backend.
void sampling(State& state, const Problem& problem, Backend& backend) {
  std::int64_t batch = 0;
  measure(state, 1, [&] {
    load_batch(problem, backend, ++batch);
    return squared_length(backend, kParameters);
  });
}

/// The two operations of an L-BFGS step that read its whole history.
void lbfgs_vectors(State& state, const Problem& problem, Backend& backend) {
  std::vector<VectorId> history(std::size_t{2} * ir::TrainingStage{}.history);
  std::iota(history.begin(), history.end(), kFirstPair);
  backend.reserve_vectors(history.back() + 1);
  for (const VectorId v : history)
    backend.write(v, network::initial_parameters(problem.model(), v));
  const std::vector<double> factors(history.size(), 1);
  measure(state, 1, [&] {
    backend.combine(kDirection, history, factors);
    return sum(backend.dots(history, std::array<VectorId, 2>{kDirection, kParameters}));
  });
}

/// Those of the matrix products, which no way of carrying these jets avoids. A layer that reads the
/// inputs passes no adjoint on, and of their jets only the values differ from point to point.
double multiply_adds_per_point(const ir::Model& model, const ir::Term& term) {
  double count = 2.0 * static_cast<double>(term.mixing.size()) * term.equations();
  for (const ir::Evaluation& evaluation : term.evaluations) {
    for (const ir::Operation& layer : model.networks[evaluation.network].operations) {
      if (layer.kind != math::StepKind::Dense) continue;
      const int products = layer.operands.front() == 0 ? 2 : 3 * evaluation.layout.components();
      count += 1.0 * products * layer.width * layer.fan_in;
    }
  }
  return count;
}

/// One iteration is one step, on points that stay the same.
void adam_step(State& state, const Problem& problem, Backend& backend) {
  backend::AdamSteps steps;
  steps.parameters = kParameters;
  steps.mean = kMean;
  steps.mean_square = kMeanSquare;
  steps.annealing = problem.plan().annealing;
  // Whole periods, so that a short run has the true share of annealed steps.
  const std::int64_t period = std::max<std::int64_t>(steps.annealing.every, 1);
  const std::int64_t wanted = std::min(state.max_iterations, kStepsPerRun);
  steps.count = static_cast<int>((wanted + period - 1) / period * period);
  measure(state, steps.count, [&] {
    backend.adam(steps);
    steps.first += steps.count;
    return squared_length(backend, kParameters);
  });
  for (int term = 0; term < term_count(problem); ++term) {
    state.counters["multiply_adds"].value +=
        multiply_adds_per_point(problem.model(), problem.model().terms[term]) *
        static_cast<double>(problem.term_points(term).count);
  }
}

/// Drops or repeats points, which a timing does not notice.
ir::Points stretched(const ir::Points& points, double factor) {
  ir::Points result;
  result.count = static_cast<std::size_t>(std::ceil(factor * static_cast<double>(points.count)));
  for (std::size_t column = 0; column < points.values.size(); column += points.count) {
    for (std::size_t point = 0; point < result.count; ++point) {
      result.values.push_back(points.values[column + point % points.count]);
    }
  }
  return result;
}

/// The terms keep their shares of the points.
void load_for_jacobian(const Problem& problem, Backend& backend) {
  double rows = 0;
  for (int term = 0; term < term_count(problem); ++term) {
    rows += static_cast<double>(problem.term_points(term).count) *
            problem.model().terms[term].residuals_per_point();
  }
  const double factor = kRowsPerParameter * problem.model().parameter_count / rows;
  for (int term = 0; term < term_count(problem); ++term) {
    backend.set_points(term, stretched(draw(problem, term, 0), factor));
  }
}

/// The Jacobian's rows, their Gram matrix and its factor. jetpinn_lm_parts times whole iterations.
void jacobian(State& state, const Problem& problem, Backend& backend) {
  load_for_jacobian(problem, backend);
  const std::unique_ptr<backend::Jacobian> rows = backend.make_jacobian();
  measure(state, 1, [&] {
    const std::vector<double> norms = rows->evaluate(kParameters);
    rows->form_gram(std::vector<double>(norms.size(), 1), backend::Gram::OfColumns);
    if (!rows->factor(1e-6 * sum(norms))) throw RunError("the factorisation failed");
    return sum(norms);
  });
}

struct Pass {
  const char* name;
  void (*run)(State&, const Problem&, Backend&);
  int most_parameters = INT_MAX;
};

constexpr Pass kPasses[] = {{"losses", losses},       {"gradient", gradient},
                            {"sampling", sampling},   {"lbfgs_vectors", lbfgs_vectors},
                            {"adam_step", adam_step}, {"jacobian", jacobian, kMostLmParameters}};

}  // namespace

void register_passes(const std::string& label, const Problem& problem,
                     const MakeBackend& make_backend) {
  for (const Pass& pass : kPasses) {
    if (problem.model().parameter_count > pass.most_parameters) continue;
    const auto run = [=](State& state) {
      try {
        const std::unique_ptr<Backend> backend = make_backend(problem.model());
        backend->reserve_vectors(kFirstPair);
        backend->write(kParameters, network::initial_parameters(problem.model(), 0));
        load_batch(problem, *backend, 0);
        pass.run(state, problem, *backend);
      } catch (const std::exception& error) {
        state.SkipWithError(error.what());  // the other benchmarks' results are still wanted
      }
    };
    benchmark::RegisterBenchmark((pass.name + ('/' + label)).c_str(), run)
        ->UseRealTime()
        ->MeasureProcessCPUTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

}  // namespace jetpinn::bench
