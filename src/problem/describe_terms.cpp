#include "problem/describe_terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

namespace jetpinn::problem {
namespace {

constexpr std::size_t kSurveyPoints = 4096;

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
  return names.empty() ? "none" : joined(names);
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
  return fmt::format("{} ({})", counted(layout.components(), "component"), joined(parts));
}

/// An integral has many evaluations that are all alike.
std::string describe_evaluations(const Statement& statement, const ir::Term& term) {
  std::map<std::pair<std::size_t, std::string>, int> counts;
  for (const ir::Evaluation& evaluation : term.evaluations) {
    ++counts[{evaluation.network, describe_layout(evaluation.layout)}];
  }
  std::string text;
  for (const auto& [kind, count] : counts) {
    if (kind.first >= statement.networks.size()) continue;  // the unknowns
    std::string carried = "carries " + kind.second;
    if (statement.networks.size() > 1) carried += fmt::format(" of network {}", kind.first);
    if (count > 1) carried += fmt::format(" at {} sites", count);
    text += line("", carried);
  }
  return text;
}

/// The ends of a sample fall a little short of its place's, so they are rounded to the axis.
std::string describe_extent(const Axis& axis, std::span<const double> values, bool is_exact) {
  const double least = std::ranges::min(values);
  const double most = std::ranges::max(values);
  if (least == most) return fmt::format("{} = {:.9g}", axis.name, least);
  const auto rounded = [&](double x) {
    if (is_exact) return x;
    const double span = axis.logarithmic ? x : most - least;
    const double step = std::pow(10, std::ceil(std::log10(span / 500)));
    return std::clamp(std::round(x / step) * step, axis.low, axis.high) + 0.0;
  };
  return fmt::format("{} from {:.9g} to {:.9g}", axis.name, rounded(least), rounded(most));
}

std::string describe_extents(const Statement& statement, const Requirement& requirement) {
  const bool is_data = requirement.is_data();
  const Sample sample =
      survey(statement, requirement, is_data ? requirement.observations.rows() : kSurveyPoints);
  Words extents;
  for (const Axis& axis : statement.axes()) {
    const auto values =
        std::span(sample.coordinates).subspan(extents.size() * sample.count, sample.count);
    extents.push_back(
        describe_extent(axis, values, is_data || requirement.place->dimension() == 0));
  }
  return joined(extents);
}

std::string describe_measure(const Statement& statement, const geometry::Place& place) {
  if (place.dimension() == 0) return counted(place.cell_count(), "isolated point");
  const double ratio = place.measure();
  if (place.is_interior()) return fmt::format("{:.3g}% of the box", 100 * ratio);
  const bool is_face = place.dimension() + 1 == std::ssize(statement.axes());
  return fmt::format("dimension {}, {:.3g} times the size of {}", place.dimension(), ratio,
                     is_face ? "a face of the box" : "a slice through the box");
}

std::string describe_observed(const Observed& observed, double scale) {
  std::vector<double> values;
  std::vector<double> sigmas;
  for (std::size_t row = 0; row < observed.values.size(); ++row) {
    if (std::isnan(observed.values[row])) continue;
    values.push_back(observed.values[row]);
    if (!observed.sigmas.empty()) sigmas.push_back(observed.sigmas[row]);
  }
  const std::size_t gaps = observed.values.size() - values.size();
  const auto [least, most] = std::ranges::minmax(values);
  std::string text = fmt::format("{}: {} from {:g} to {:g}", observed.quantity,
                                 counted(values.size(), "value"), least, most);
  if (gaps > 0) text += ", " + counted(gaps, "gap");
  if (sigmas.empty()) return fmt::format("{}  (scale {:.3g})", text, scale);
  const auto [finest, coarsest] = std::ranges::minmax(sigmas);
  if (finest == coarsest) return fmt::format("{}  (sigma {:g})", text, finest);
  return fmt::format("{}  (sigma from {:g} to {:g})", text, finest, coarsest);
}

std::string describe_stepping(const Requirement& requirement) {
  if (requirement.kind == Requirement::Kind::Equations) return "the stages agree with each other";
  if (requirement.when == Requirement::When::Start) return "every stage leads back to these values";
  if (requirement.when == Requirement::When::End) return "every stage leads on to these values";
  return "holds at every stage";
}

std::string describe_requirement(const Statement& statement, const Requirement& requirement,
                                 const Term& term) {
  const std::string extents = describe_extents(statement, requirement);
  std::string text = line(
      "", requirement.is_data() ? extents
                                : describe_measure(statement, *requirement.place) + "; " + extents);
  for (std::size_t i = 0; i < requirement.texts.size(); ++i) {
    text += line("", requirement.is_data()
                         ? describe_observed(requirement.observations.quantities[i], term.scales[i])
                         : fmt::format("{}  (scale {:.3g})", expr::abridged(requirement.texts[i]),
                                       term.scales[i]));
  }
  return statement.discrete ? text + line("", describe_stepping(requirement)) : text;
}

std::string describe_term(const Statement& statement, const Term& term) {
  const ir::Term& lowered = term.lowered.term;
  const TermPoints& points = term.points;
  const std::string start = fmt::format("{}, weight {}", lowered.name, lowered.weight);
  if (!term.requirement || !term.tied.empty()) {
    return line("term", fmt::format("{}: carries {} over from one window to the next", start,
                                    joined(term.tied)));
  }
  const std::string where =
      points.is_data ? fmt::format("from {}: {}", points.place, counted(points.count, "row"))
                     : fmt::format("on {}: {}{}", expr::abridged(points.place),
                                   counted(points.count, "point"), points.kept ? ", kept" : "");
  return line("term", start + ", " + where) +
         describe_requirement(statement, statement.requirements[*term.requirement], term) +
         line("", "derivatives: " + describe_derivatives(term.lowered.partials, statement.axes())) +
         describe_evaluations(statement, lowered);
}

}  // namespace

std::string describe_terms(const Statement& statement, const std::vector<Term>& terms) {
  std::string text;
  for (const Term& term : terms) text += describe_term(statement, term);
  return text;
}

std::string line(std::string_view heading, std::string_view text) {
  return fmt::format("{:<11}{}\n", heading, text);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string joined(const Words& words) { return fmt::format("{}", fmt::join(words, ", ")); }

}  // namespace jetpinn::problem
