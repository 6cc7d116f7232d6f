#include "problem/describe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "problem/describe_terms.hpp"
#include "problem/determinacy.hpp"
#include "problem/networks.hpp"
#include "problem/windows.hpp"

namespace jetpinn::problem {
namespace {

std::string describe_axes(const std::vector<Axis>& axes, Axis::Kind kind) {
  Words sides;
  for (const Axis& axis : axes) {
    if (axis.kind != kind) continue;
    sides.push_back(fmt::format("{} in [{}, {}]{}{}", axis.name, axis.low, axis.high,
                                axis.periodic ? " (periodic)" : "",
                                axis.logarithmic ? " (logarithmic)" : ""));
  }
  return joined(sides);
}

std::string describe_domain(const Statement& statement) {
  std::string text = line("domain", describe_axes(statement.axes(), Axis::Kind::Domain));
  if (!statement.region_text.empty()) text += line("region", expr::abridged(statement.region_text));
  const std::string parameters = describe_axes(statement.axes(), Axis::Kind::Parameter);
  return parameters.empty() ? text : text + line("parameters", parameters);
}

std::string describe_unknown(const UnknownStatement& unknown) {
  std::string text = fmt::format("{}, from {}", unknown.name, unknown.start);
  if (!unknown.range) return text;
  return fmt::format("{}, within [{}, {}]", text, unknown.range->first, unknown.range->second);
}

std::string describe_table(const Table& table) {
  const auto [least, most] = std::ranges::minmax(table.values);
  std::string text =
      line("table", fmt::format("{}({}) from {}: values from {:g} to {:g}", table.name,
                                joined(table.variables), table.file, least, most));
  for (std::size_t i = 0; i < table.variables.size(); ++i) {
    const std::vector<double>& knots = table.knots[i];
    text += line("", fmt::format("{} knots of {}, from {:g} to {:g}", knots.size(),
                                 table.variables[i], knots.front(), knots.back()));
  }
  return text;
}

std::string describe_scales(const Statement& statement, const Scales& scales) {
  std::string text =
      line("scales", fmt::format("each axis is mapped to [-1, 1]; the rest are {}, unless given",
                                 statement.options.automatic_scales ? "automatic" : "1"));
  for (std::size_t i = 0; i < statement.fields.size(); ++i) {
    text += line("", fmt::format("{}: size {:.3g}, shift {:g}", statement.fields[i],
                                 scales.fields[i].scale, scales.fields[i].shift));
  }
  for (std::size_t i = 0; i < statement.unknowns.size(); ++i) {
    text +=
        line("", fmt::format("{}: size {:.3g}", statement.unknowns[i].name, scales.unknowns[i]));
  }
  return text;
}

std::string describe_time(const Statement& statement) {
  const std::optional<int> time = statement.time_axis();
  if (!time) return "";
  const int stages = statement.options.stages;
  const int windows = statement.options.plan.windows;
  std::string text = stages > 0 ? fmt::format("discrete, by the Gauss-Legendre method with {}",
                                              counted(stages, "stage"))
                                : "continuous";
  if (windows > 0) {
    const Axis& axis = statement.axes()[*time];
    text += fmt::format(", in {} of length {:g}", counted(windows, "window"),
                        (axis.high - axis.low) / windows);
  }
  text = line("time", text);
  if (windows < 2) return text;
  Words tied;
  for (const Tie& tie : ties_of(statement)) tied.push_back(tie.text);
  return text + line("", "each later window takes over " + joined(tied));
}

std::string describe_architecture(const network::Architecture& a) {
  std::string text = fmt::format("{}, depth {}, width {}, {}", network_kinds().word(a.kind),
                                 a.depth, a.width, activations().word(a.activation));
  if (a.kind == network::Kind::AntisymmetricRnn) {
    text += fmt::format(", epsilon {:g}, gamma {:g}", a.epsilon, a.gamma);
  }
  if (network::is_recurrent(a.kind)) text += ", readout " + readouts().word(a.readout);
  if (a.timed) text += ", readout shared";
  if (a.fourier.features > 0) {
    text += fmt::format(", {} of scale {:g}", counted(a.fourier.features, "Fourier feature"),
                        a.fourier.scale);
  }
  return text;
}

std::string describe_network(const Statement& statement, const Problem& problem,
                             std::size_t index) {
  const network::Architecture& architecture = problem.architectures()[index];
  const NetworkRole& role = statement.networks[index];
  const int parameters = network::build_model({.networks = {plan_of(statement, role, architecture)},
                                               .stages = problem.stages() + 1,
                                               .stage_times = {0}})
                             .parameter_count;
  Words fields;
  for (const int field : role.fields) fields.push_back(statement.fields[field]);
  Words inputs;
  for (const int axis : role.inputs) inputs.push_back(statement.axes()[axis].name);
  const bool grows = architecture.free_size && statement.options.plan.uses_default_strategy();
  return line("network",
              fmt::format("{}; {}{}", describe_architecture(architecture),
                          counted(parameters, "parameter"), grows ? " to start with" : "")) +
         line("", fmt::format("gives {} of {}", joined(fields), joined(inputs)));
}

std::string describe_sampling(const Options& options) {
  std::string method = options.plan.adaptive.value_or(false)
                           ? "adaptive"
                           : sampling_methods().word(options.sampling.method);
  const std::optional<std::int64_t> every = options.plan.resample_every;
  if (!every) return method;
  return method +
         (*every == 0 ? ", drawn once" : ", drawn afresh every " + counted(*every, "step"));
}

std::string describe_weighting(const ir::TrainingPlan& plan) {
  const math::AnnealingRule& rule = plan.annealing;
  if (rule.every == 0) return "fixed";
  const bool is_mean = rule.statistic == math::Statistic::Mean;
  return fmt::format("annealed every {} by the {} of the {} gradient, alpha {}, limit {}",
                     counted(rule.every, "step"),
                     is_mean ? "mean" : fmt::format("{} quantile", rule.quantile),
                     rule.weighted ? "weighted" : "unweighted", rule.alpha,
                     plan.automatic_limit ? "automatic" : fmt::format("{:g}", rule.limit));
}

std::string describe_stage(const ir::TrainingStage& stage) {
  std::string text = optimizers().word(stage.optimizer) + ", " + counted(stage.steps, "step");
  if (stage.optimizer == ir::Optimizer::Lbfgs)
    return fmt::format("{}, history {}", text, stage.history);
  if (stage.optimizer != ir::Optimizer::Adam) return text;
  const math::LearningRate& rate = stage.learning_rate;
  text += fmt::format(", learning rate {}", rate.initial);
  if (rate.decay != 1)
    text += fmt::format(", times {} every {} steps", rate.decay, rate.decay_every);
  if (!stage.average) text += ", not averaged";
  return text;
}

std::string describe_run(const ir::TrainingPlan& plan) {
  std::string text = fmt::format("seed {}, {}", plan.seed, precisions().word(plan.precision));
  if (plan.tolerance) text += fmt::format(", tolerance {}", *plan.tolerance);
  if (plan.max_seconds) text += fmt::format(", at most {} s", *plan.max_seconds);
  return text;
}

std::string describe_reference(const Reference& reference) {
  std::string text = reference.file ? line("reference", reference.file->string()) : "";
  for (const Reference::Entry& entry : reference.expressions) {
    text += line("reference", expr::abridged(entry.quantity + " = " + entry.expression));
  }
  if (reference.where) text += line("", "where " + expr::abridged(*reference.where));
  return text;
}

std::string describe_determinacy(const Statement& statement, const Problem& problem) {
  if (const std::optional<std::string> missing = problem.missing_condition()) {
    return line("missing", *missing + "; a run cannot converge");
  }
  std::string text;
  for (const std::string& field : floating_fields(statement)) {
    text +=
        line("note",
             fmt::format("'{}' appears only differentiated, so it is found only up to a constant",
                         field));
  }
  return text;
}

}  // namespace

std::string describe(const Statement& statement, const Scales& scales,
                     const std::vector<Term>& terms, const Problem& problem) {
  const Options& options = statement.options;
  std::string text = line("fields", joined(statement.fields)) + describe_domain(statement);
  for (const UnknownStatement& unknown : statement.unknowns) {
    text += line("unknown", describe_unknown(unknown));
  }
  for (const Table& table : statement.tables) text += describe_table(table);
  text += describe_time(statement) + describe_scales(statement, scales);
  text += describe_terms(statement, terms);
  for (std::size_t i = 0; i < statement.networks.size(); ++i) {
    text += describe_network(statement, problem, i);
  }
  text += line("sampling", describe_sampling(options));
  text += line("weighting", describe_weighting(options.plan));
  if (options.plan.stages.empty()) text += line("train", "the default strategy");
  for (const ir::TrainingStage& stage : options.plan.stages)
    text += line("train", describe_stage(stage));
  text += line("run", describe_run(options.plan));
  if (statement.reference) text += describe_reference(*statement.reference);
  for (const std::string& note : statement.notes) text += line("note", note);
  return text + describe_determinacy(statement, problem);
}

}  // namespace jetpinn::problem
