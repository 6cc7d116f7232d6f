#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "problem/portable_source.hpp"
#include "problem/statement.hpp"
#include "report/markup/markup.hpp"
#include "report/page/html.hpp"
#include "report/page/sections.hpp"

namespace jetpinn::report {
namespace {

constexpr std::size_t kMostTerms = 30;
constexpr std::size_t kMostEquations = 8;  // of a term
constexpr std::size_t kLongestList = 1500;
constexpr std::size_t kLongestSource = 20000;

std::string listed(const Names& items) {
  return code(fmt::format("{}", fmt::join(items, ", ")), kLongestList);
}

Names ranges_of(const problem::Problem& problem, problem::Axis::Kind kind) {
  Names ranges;
  for (const problem::Axis& axis : problem.axes()) {
    if (axis.kind != kind) continue;
    const double length = axis.high - axis.low;
    ranges.push_back(fmt::format("{} in [{}, {}]{}{}", axis.name, number_in(axis.low, length),
                                 number_in(axis.high, length), axis.periodic ? " periodic" : "",
                                 axis.logarithmic ? " log" : ""));
  }
  return ranges;
}

std::string describe_networks(const Summary& summary) {
  Names networks;
  for (const NetworkSummary& network : summary.windows.back().networks) {
    networks.push_back(fmt::format("{} {}×{} {}{}", network.kind, network.depth, network.width,
                                   network.activation,
                                   network.fourier_features > 0 ? " with Fourier features" : ""));
  }
  return escaped(fmt::format("{}", fmt::join(networks, ", ")), kLongestList) +
         fmt::format("{}; {} parameters in all",
                     summary.windows.size() > 1 ? " in the last window" : "", summary.parameters);
}

std::string outline(const Subject& subject, const Record& record) {
  const problem::Problem& problem = subject.problem;
  std::vector<Cells> rows = {{"Fields", listed(problem.fields())},
                             {"Domain", listed(ranges_of(problem, problem::Axis::Kind::Domain))}};
  const std::string& region = problem.statement().region_text;
  if (!region.empty()) rows.push_back({"Region", code(region)});
  const Names parameters = ranges_of(problem, problem::Axis::Kind::Parameter);
  if (!parameters.empty()) rows.push_back({"Parameters", listed(parameters)});
  if (problem.stages() > 0) rows.push_back({"Stages in time", std::to_string(problem.stages())});
  if (subject.windows > 1) rows.push_back({"Time windows", std::to_string(subject.windows)});
  if (record.summary) rows.push_back({"Networks", describe_networks(*record.summary)});
  return facts(rows);
}

/// Where a term holds, and what it demands.
std::string describe(const problem::Requirement& requirement) {
  if (requirement.is_data()) {
    const problem::Observations& rows = requirement.observations;
    return fmt::format("{} <small>in {} rows of {}</small>", listed(requirement.texts), rows.rows(),
                       code(std::filesystem::path(rows.file).filename().string()));
  }
  Names equations;
  for (const std::string& text : requirement.texts) {
    equations.push_back(equations.size() < kMostEquations ? code(text) : "…");
    if (equations.size() > kMostEquations) break;
  }
  return fmt::format("{} <small>on\u00A0{}</small>", fmt::join(equations, "<br/>"),
                     code(requirement.on.content));
}

std::string terms_table(const problem::Problem& problem, const Summary& summary) {
  const std::vector<problem::Requirement>& requirements = problem.statement().requirements;
  std::vector<Cells> rows;
  for (const std::size_t k : leading_terms(summary, kMostTerms)) {
    const TermSummary& term = summary.terms[k];
    const auto stated = std::ranges::find(requirements, term.name, &problem::Requirement::name);
    const bool is_stated = stated != requirements.end();

    const double rms = std::sqrt(term.loss);
    const bool misses =
        summary.tolerance && !(is_stated && stated->is_data()) && !(rms <= *summary.tolerance);
    rows.push_back({escaped(term.name, 60),
                    misses ? "<b class=\"bad\">" + number(rms) + "\u00A0✗</b>" : number(rms),
                    is_stated ? describe(*stated) : "no jump where windows meet"});
  }
  return table({"Term", "Residual", "Demands"}, rows) +
         paragraph(
             "<small>Residuals are scaled RMS values. Apart from the data's, they are "
             "measured on points that training has not seen.</small>") +
         omission(summary.terms.size(), rows.size(), "terms, those with the largest residuals,");
}

/// As the model file keeps it, and so without the user's folders.
std::string source_of(const problem::Problem& problem) {
  const problem::Source source = problem::portable_source(problem);
  std::string markup;
  if (!source.text.empty()) markup = "<pre>" + escaped(source.text, kLongestSource) + "</pre>\n";
  return markup + paragraph("With these settings and scales:") + "<pre>" +
         escaped(fmt::format("{}", fmt::join(source.overrides, "\n")), kLongestSource) + "</pre>\n";
}

}  // namespace

std::vector<std::size_t> leading_terms(const Summary& summary, std::size_t most) {
  std::vector<std::size_t> terms;
  for (std::size_t k = 0; k < summary.terms.size(); ++k) terms.push_back(k);
  std::ranges::stable_sort(terms, std::greater(), [&](std::size_t k) {
    return std::isnan(summary.terms[k].loss) ? HUGE_VAL : summary.terms[k].loss;
  });
  terms.resize(std::min(terms.size(), most));
  std::ranges::sort(terms);
  return terms;
}

std::string problem_section(const Subject& subject, const Record& record) {
  return section("Problem",
                 outline(subject, record) +
                     (record.summary ? terms_table(subject.problem, *record.summary) : "") +
                     details("The problem's text", source_of(subject.problem), !record.summary));
}

}  // namespace jetpinn::report
