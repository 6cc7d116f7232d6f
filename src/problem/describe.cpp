#include "problem/describe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "problem/determinacy.hpp"

namespace jetpinn::problem {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string line(std::string_view heading, std::string_view text) {
  return fmt::format("{:<11}{}\n", heading, text);
}

std::string describe_domain(const std::vector<Axis>& axes) {
  Words sides;
  for (const Axis& axis : axes)
    sides.push_back(fmt::format("{} in [{}, {}]", axis.name, axis.low, axis.high));
  return fmt::format("{}", fmt::join(sides, ", "));
}

std::string describe_derivatives(std::vector<expr::Partial> partials,
                                 const std::vector<Axis>& axes) {
  std::sort(partials.begin(), partials.end(), [](expr::Partial a, expr::Partial b) {
    return std::pair(a.order(), a) < std::pair(b.order(), b);
  });
  Words names;
  for (const expr::Partial partial : partials) {
    if (partial.order() == 0) continue;
    std::string name = partial.order() == 1 ? "d/" : fmt::format("d{}/", partial.order());
    for (int i = 0; i < partial.order(); ++i) name += "d" + axes[partial.axis(i)].name;
    names.push_back(name);
  }
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

std::string describe_layout(const ir::JetLayout& layout) {
  Words parts = {"the value"};
  for (int order = 1; order <= math::kMaxOrder; ++order) {
    const auto count = std::count_if(layout.directions.begin(), layout.directions.end(),
                                     [order](const ir::Direction& d) { return d.order == order; });
    if (count > 0)
      parts.push_back(fmt::format("{} to order {}", counted(count, "direction"), order));
  }
  if (layout.has_sum()) parts.emplace_back("a weighted sum of derivatives");
  return fmt::format("{} ({})", counted(layout.components(), "component"), fmt::join(parts, ", "));
}

std::string describe_term(const Requirement& requirement, const ir::Term& term,
                          const std::string& derivatives) {
  const TermPoints& points = requirement.points;
  std::string text =
      line("term", fmt::format("{}, weight {}, on {}: {}{}", term.name, term.weight,
                               expr::abridged(points.place), counted(points.count, "point"),
                               points.kept ? ", kept" : ""));
  for (const std::string& equation : requirement.equations)
    text += line("", expr::abridged(equation));
  text += line("", "derivatives: " + derivatives);
  for (const ir::Evaluation& evaluation : term.evaluations) {
    text += line("", "carries " + describe_layout(evaluation.layout));
  }
  return text;
}

std::string describe_network(const network::Architecture& architecture, const ir::Model& model) {
  return fmt::format("{}, depth {}, width {}, {}; {}", network_kinds().word(architecture.kind),
                     architecture.depth, architecture.width,
                     activations().word(architecture.activation),
                     counted(model.parameter_count, "parameter"));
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
  if (stage.optimizer == ir::Optimizer::Lm) return text;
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

std::string describe_determinacy(const Statement& statement) {
  if (const std::optional<std::string> missing = missing_condition(statement)) {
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

std::string describe(const Statement& statement, const ir::Model& model,
                     const std::vector<std::vector<expr::Partial>>& partials) {
  const Options& options = statement.options;
  std::string text = line("fields", fmt::format("{}", fmt::join(statement.fields, ", ")));
  text += line("domain", describe_domain(statement.axes));
  text += line("scales", "each axis is mapped to [-1, 1]; fields and equations are not scaled");
  for (std::size_t i = 0; i < model.terms.size(); ++i) {
    text += describe_term(statement.requirements[i], model.terms[i],
                          describe_derivatives(partials[i], statement.axes));
  }
  text += line("network", describe_network(options.architecture, model));
  text += line("sampling", describe_sampling(options));
  text += line("weighting", describe_weighting(options.plan));
  if (options.plan.stages.empty()) text += line("train", "the default stages");
  for (const ir::TrainingStage& stage : options.plan.stages)
    text += line("train", describe_stage(stage));
  text += line("run", describe_run(options.plan));
  if (statement.reference) text += describe_reference(*statement.reference);
  return text + describe_determinacy(statement);
}

}  // namespace jetpinn::problem
