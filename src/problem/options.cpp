#include "problem/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "expr/lexer.hpp"
#include "problem/tableau.hpp"

namespace jetpinn::problem {
namespace {

constexpr math::AnnealingRule kDefaultAnnealing{
    .every = 10, .statistic = math::Statistic::Mean, .weighted = false, .alpha = 0.9};

constexpr int kMaxWindows = 10'000;
constexpr int kMaxHistory = 1000;
constexpr std::size_t kMaxTrainingStages = 1000;
constexpr std::int64_t kMaxSteps = 1'000'000'000'000;

double as_share(const Setting& setting, expr::Scope& scope) {
  const double value = as_positive(setting, scope);
  if (value > 1) setting.fail(fmt::format("must be at most 1, but is {}", value));
  return value;
}

void read_time(const Setting& table, expr::Scope& scope, Options& options) {
  expect_keys(table, {"stages", "windows"});
  if (const Setting* stages = table.find("stages")) {
    options.stages = static_cast<int>(as_integer(*stages, scope, 1, kMaxStages));
  }
  if (const Setting* windows = table.find("windows")) {
    options.plan.windows = static_cast<int>(as_integer(*windows, scope, 1, kMaxWindows));
  }
}

void read_sampling(const Setting& table, expr::Scope& scope, Options& options) {
  expect_keys(table, {"interior", "boundary", "method", "every"});
  Sampling& sampling = options.sampling;
  if (const Setting* count = table.find("interior")) {
    sampling.interior = as_integer(*count, scope, options.stages > 0 ? 0 : 1, kMaxPoints);
  }
  if (const Setting* count = table.find("boundary")) {
    sampling.boundary = as_integer(*count, scope, 1, kMaxPoints);
  }
  if (const Setting* method = table.find("method")) {
    sampling.method = sampling_methods().read(*method);
    options.plan.adaptive = method->text == "adaptive";
  }
  if (const Setting* every = table.find("every")) {
    options.plan.resample_every = as_integer(*every, scope, 0, kMaxSteps);
  }
}

void read_statistic(const Setting& setting, expr::Scope& scope, math::AnnealingRule& rule) {
  if (setting.text == "mean") {
    rule.statistic = math::Statistic::Mean;
    return;
  }
  constexpr std::string_view kUsage = R"(must be "mean", or a quantile from 0 to 1)";
  if (expr::is_name(setting.text) && !scope.find(setting.text)) setting.fail(kUsage);
  rule.statistic = math::Statistic::Quantile;
  rule.quantile = as_number(setting, scope);
  if (rule.quantile < 0 || rule.quantile > 1) setting.fail(kUsage);
}

void read_weighting(const Setting& table, expr::Scope& scope, bool has_equations,
                    ir::TrainingPlan& plan) {
  expect_keys(table, {"method", "every", "statistic", "weighted", "alpha", "limit"});
  const Setting* method = table.find("method");
  if (method == nullptr || as_choice(*method, {"fixed", "annealing"}) == 0) {
    refuse_keys(table, {"every", "statistic", "weighted", "alpha", "limit"},
                R"(method = "annealing")");
    return;
  }
  if (!has_equations) {
    method->origin.fail(
        "annealing balances the conditions against the points of the top-level 'equations', and "
        "there are none");
  }
  const auto is_adam = [](const auto& stage) { return stage.optimizer == ir::Optimizer::Adam; };
  if (!plan.stages.empty() && std::none_of(plan.stages.begin(), plan.stages.end(), is_adam)) {
    method->origin.fail(
        R"(annealing acts during Adam stages, and there are none; add one, or use method = "fixed")");
  }
  plan.annealing = kDefaultAnnealing;
  math::AnnealingRule& rule = plan.annealing;
  if (const Setting* every = table.find("every"))
    rule.every = as_integer(*every, scope, 1, kMaxSteps);
  if (const Setting* statistic = table.find("statistic")) read_statistic(*statistic, scope, rule);
  if (const Setting* weighted = table.find("weighted")) rule.weighted = as_boolean(*weighted);
  if (const Setting* alpha = table.find("alpha")) rule.alpha = as_share(*alpha, scope);
  if (const Setting* limit = table.find("limit")) {
    rule.limit = as_positive(*limit, scope);
    if (rule.limit < 1) limit->fail("must be at least 1, where every multiplier starts");
  } else {
    plan.automatic_limit = !rule.weighted;  // the weighted rule settles by itself
  }
}

void read_decay(const Setting& table, expr::Scope& scope, math::LearningRate& rate) {
  if (table.kind != Setting::Kind::Table)
    table.fail("must be written { rate = 0.9, every = 1000 }");
  expect_keys(table, {"rate", "every"});
  rate.decay = as_share(required(table, "rate"), scope);
  if (const Setting* every = table.find("every")) {
    rate.decay_every = static_cast<double>(as_integer(*every, scope, 1, kMaxSteps));
  }
}

ir::TrainingStage read_stage(const Setting& table, expr::Scope& scope) {
  expect_keys(table, {"optimizer", "steps", "learning_rate", "decay", "average", "history"});
  ir::TrainingStage stage;
  if (const Setting* optimizer = table.find("optimizer"))
    stage.optimizer = optimizers().read(*optimizer);
  if (stage.optimizer != ir::Optimizer::Lbfgs) {
    refuse_keys(table, {"history"}, R"(optimizer = "lbfgs")");
  }
  if (stage.optimizer != ir::Optimizer::Adam) {
    refuse_keys(table, {"learning_rate", "decay", "average"}, R"(optimizer = "adam")");
  }
  stage.steps = as_integer(required(table, "steps"), scope, 1, kMaxSteps);
  if (const Setting* rate = table.find("learning_rate")) {
    stage.learning_rate.initial = as_positive(*rate, scope);
  }
  if (const Setting* decay = table.find("decay")) read_decay(*decay, scope, stage.learning_rate);
  if (const Setting* average = table.find("average")) stage.average = as_boolean(*average);
  if (const Setting* history = table.find("history")) {
    stage.history = static_cast<int>(as_integer(*history, scope, 1, kMaxHistory));
  }
  return stage;
}

void read_run(const Setting& table, expr::Scope& scope, Options& options) {
  ir::TrainingPlan& plan = options.plan;
  expect_keys(table, {"seed", "precision", "scaling", "tolerance", "max_seconds"});
  if (const Setting* seed = table.find("seed")) {
    plan.seed = as_integer(*seed, scope, 0, std::numeric_limits<std::int64_t>::max());
  }
  if (const Setting* precision = table.find("precision"))
    plan.precision = precisions().read(*precision);
  if (const Setting* scaling = table.find("scaling")) {
    options.automatic_scales = as_choice(*scaling, {"auto", "inputs"}) == 0;
  }
  if (const Setting* tolerance = table.find("tolerance"))
    plan.tolerance = as_positive(*tolerance, scope);
  if (const Setting* seconds = table.find("max_seconds"))
    plan.max_seconds = as_positive(*seconds, scope);
}

}  // namespace

Options read_options(const Setting& root, expr::Scope& scope) {
  Options options;
  if (const Setting* table = root.find("time")) read_time(*table, scope, options);
  if (const Setting* table = root.find("sampling")) read_sampling(*table, scope, options);
  if (const Setting* train = root.find("train")) {
    const std::vector<const Setting*> stages = train->items();
    if (stages.size() > kMaxTrainingStages)
      train->fail(fmt::format("has more than {} stages", kMaxTrainingStages));
    for (const Setting* stage : stages) options.plan.stages.push_back(read_stage(*stage, scope));
  }
  if (const Setting* table = root.find("weighting")) {
    const bool has_equations =
        !items_of(root, "equations").empty() && options.sampling.interior != 0;
    read_weighting(*table, scope, has_equations, options.plan);
  }
  if (const Setting* table = root.find("run")) read_run(*table, scope, options);
  return options;
}

Choices<network::Kind> network_kinds() {
  using enum network::Kind;
  return {{"mlp", "gated", "rnn", "antisymmetric_rnn"}, {Mlp, Gated, Rnn, AntisymmetricRnn}};
}

Choices<math::Activation> activations() {
  using enum math::Activation;
  return {{"tanh", "sin", "silu"}, {Tanh, Sin, Silu}};
}

Choices<network::Readout> readouts() {
  return {{"shared", "per_stage"}, {network::Readout::Shared, network::Readout::PerStage}};
}

Choices<geometry::Method> sampling_methods() {
  using enum geometry::Method;
  return {{"random", "lhs", "sobol", "adaptive"}, {Random, LatinHypercube, Sobol, Sobol}};
}

Choices<ir::Optimizer> optimizers() {
  Choices<ir::Optimizer> choices;
  for (const char* name : ir::kOptimizerNames) {
    choices.values.push_back(static_cast<ir::Optimizer>(choices.words.size()));
    choices.words.emplace_back(name);
  }
  return choices;
}

Choices<ir::Precision> precisions() {
  return {{"f32", "f64"}, {ir::Precision::F32, ir::Precision::F64}};
}

}  // namespace jetpinn::problem
