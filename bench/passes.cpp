// Every timed call ends by fetching a result, so that it includes the device's work.

#include "bench/passes.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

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

void load_batch(const Problem& problem, Backend& backend, std::int64_t batch) {
  for (int term = 0; term < static_cast<int>(problem.model().terms.size()); ++term) {
    const problem::Draw draw{.first_batch = batch, .count = problem.term_points(term).count};
    backend.set_points(term, problem.sample(term, draw));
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
}

struct Pass {
  const char* name;
  void (*run)(State&, const Problem&, Backend&);
};

constexpr Pass kPasses[] = {{"losses", losses},
                            {"gradient", gradient},
                            {"sampling", sampling},
                            {"lbfgs_vectors", lbfgs_vectors},
                            {"adam_step", adam_step}};

}  // namespace

void register_passes(const std::string& label, const Problem& problem,
                     const MakeBackend& make_backend) {
  for (const Pass& pass : kPasses) {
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
        ->Unit(benchmark::kMicrosecond);
  }
}

}  // namespace jetpinn::bench
