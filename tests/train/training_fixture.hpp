#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

#include "backend/cpu/cpu_backend.hpp"
#include "solve/shared_evaluator.hpp"
#include "solve/training/training.hpp"
#include "solve/window/window_evaluator.hpp"

namespace jetpinn::solver {

using Names = std::vector<std::string>;

inline constexpr const char* kUnscaled = "run.scaling=inputs";

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

class Training : public testing::Test {
 protected:
  TrainingResult solve(const problem::Problem& problem) {
    log.clear();
    return train(problem, {[](const ir::Model& model, ir::Precision precision) {
                             return backend::make_cpu_backend(model, precision, {.threads = 1});
                           },
                           [this](const HistoryRow& row) { return row.step < last_step; },
                           [this](const std::string& line) { log += line + "\n"; }});
  }

  /// u(t) on [0, 1] with u(0) = 1, on a small network, unless the overrides say otherwise.
  static problem::Problem ode(const std::string& equation, const Names& overrides = {}) {
    const std::string text = "fields = 'u'\nequations = '" + equation + R"('
      conditions = { on = 't = 0', equations = 'u = 1' }
      domain.t = [0, 1]
      network = { width = 8, depth = 2 }
      sampling.interior = 64)";
    return problem::Problem({text, "test.toml", overrides});
  }

  TrainingResult run(const std::string& equation, const Names& overrides = {}) {
    return solve(ode(equation, overrides));
  }

  /// The largest size of an expression along a problem's one axis; NaN if it is anywhere.
  static double largest(const problem::Problem& problem, const TrainingResult& result,
                        const std::string& expression) {
    std::vector<double> points(201);
    for (int i = 0; i <= 200; ++i) points[i] = problem.axes().front().physical(i / 100.0 - 1);
    const TrainedModel model{problem, result.windows};
    double most = 0;
    for (const double value : SharedEvaluator(model, {expression}).values(points, 1)) {
      if (std::isnan(value)) return value;
      most = std::max(most, std::fabs(value));
    }
    return most;
  }

  std::int64_t last_step = 6000;
  std::string log;
};

}  // namespace jetpinn::solver
