#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "problem/statement.hpp"
#include "report/markup/markup.hpp"
#include "report/page/html.hpp"
#include "report/page/sections.hpp"

namespace jetpinn::report {
namespace {

constexpr std::size_t kMostErrors = 12;
constexpr std::size_t kMostDecisions = 40;
constexpr std::size_t kMostUnknowns = 100;
constexpr std::size_t kLongestSentence = 2000;

struct Headline {
  const char* tone;
  const char* words;
};

Headline headline_of(const Summary& summary) {
  switch (summary.ending) {
    case Ending::Converged:
      return {"good", "✓ Converged"};
    case Ending::StepsDone:
      if (!summary.tolerance) return {"open", "No verdict: there was no tolerance"};
      return {"bad", "✗ Not converged: out of steps"};
    case Ending::Stalled:
      if (!summary.tolerance) return {"open", "No verdict: there was no tolerance"};
      return {"bad", "✗ Not converged: stalled"};
    case Ending::OutOfTime:
      return {"bad", "✗ Not converged: out of time"};
    case Ending::Interrupted:
      return {"bad", "✗ Not converged: interrupted"};
    case Ending::NonFinite:
      break;
  }
  return {"bad", "✗ Failed: the loss was not finite"};
}

std::string box(const Headline& headline, const std::string& content) {
  return fmt::format("<section class=\"verdict {}\"><h2>{}</h2>\n{}</section>\n", headline.tone,
                     headline.words, content);
}

std::string describe(const ReferenceError& error) {
  if (error.unsolved > 0) {
    return fmt::format("unknown, as {} of the {} points were not solved", error.unsolved,
                       error.points);
  }
  if (!error.relative_l2) {
    return fmt::format("<b>{}</b> RMS; the reference is zero at all {} points", number(error.rms),
                       error.points);
  }
  return fmt::format("<b>{}</b> relative L2, at {} points", number(*error.relative_l2),
                     error.points);
}

std::string describe(const WorstResidual& worst, const problem::Problem& problem) {
  std::vector<std::string> parts;
  for (std::size_t k = 0; k < worst.coordinates.size(); ++k) {
    const problem::Axis& axis = problem.axes()[k];
    parts.push_back(axis.name + " = " +
                    number_in(worst.coordinates[k].value, axis.high - axis.low));
  }
  return fmt::format("a scaled residual of {} in {}, at {}", number(worst.residual),
                     code(worst.term),
                     escaped(fmt::format("{}", fmt::join(parts, ", ")), kLongestSentence));
}

std::string unsolved_warning(const Subject& subject) {
  const std::optional<int> time = subject.problem.statement().time_axis();
  if (!time) return "";
  const problem::Axis& whole = subject.problem.axes()[*time];
  const double end = subject.last_window.axes()[*time].high;
  if (end >= whole.high - whole.slack()) return "";
  return paragraph(fmt::format("<b class=\"bad\">There is no solution from t = {} to t = {}.</b>",
                               number_in(end, whole.high - whole.low),
                               number_in(whole.high, whole.high - whole.low)));
}

/// Of a long list, the last ones tell most about the ending.
std::string decisions_of(const Summary& summary) {
  const std::size_t count = summary.decisions.size();
  if (count == 0) return "";
  const std::size_t first = count - std::min(count, kMostDecisions);
  std::string list = fmt::format("<ol start=\"{}\">\n", first + 1);
  for (std::size_t k = first; k < count; ++k) {
    list += "<li>" + escaped(summary.decisions[k], kLongestSentence) + "</li>\n";
  }
  return details(fmt::format("What the solver decided ({})", count),
                 list + "</ol>\n" + omission(count, count - first, "decisions"),
                 !summary.converged() && count <= 8);
}

/// To the second digit of its standard error.
std::string value_of(const UnknownSummary& unknown) {
  const double known = std::log10(std::abs(unknown.value / unknown.standard_error.value_or(0)));
  return number(unknown.value, static_cast<int>(std::fmax(3, std::fmin(known + 3, 9))));
}

}  // namespace

std::string verdict_section(const Subject& subject, const Record& record) {
  if (!record.summary) {
    return box({"open", "No verdict: loaded from a file"},
               paragraph("A model file does not say how training went. The report and the summary "
                         "in its result folder do.") +
                   unsolved_warning(subject));
  }
  const Summary& summary = *record.summary;
  std::vector<Cells> rows;
  for (const ReferenceError& error : record.errors) {
    if (rows.size() == kMostErrors) break;
    rows.push_back({"Error of " + code(error.quantity), describe(error)});
  }
  if (record.errors.empty()) rows.push_back({"Error", "not measured, as there is no reference"});
  rows.push_back({"Tolerance", summary.tolerance
                                   ? number(*summary.tolerance) + " on each scaled RMS residual"
                                   : "none"});
  if (summary.worst_point) {
    rows.push_back({"Worst point", describe(*summary.worst_point, subject.problem)});
  }
  rows.push_back(
      {"Run", fmt::format("{} steps in {:.2f} s; {}, {}, {} thread{}, seed {}", summary.steps,
                          summary.seconds, escaped(summary.device), escaped(summary.precision),
                          summary.threads, summary.threads == 1 ? "" : "s", summary.seed)});
  return box(headline_of(summary), paragraph(escaped(summary.explanation, kLongestSentence)) +
                                       unsolved_warning(subject) + facts(rows) +
                                       omission(record.errors.size(), kMostErrors, "errors") +
                                       decisions_of(summary));
}

std::string unknowns_section(const Subject& subject, const Record& record) {
  if (record.unknowns.empty()) return "";
  std::vector<Cells> rows;
  for (std::size_t k = 0; k < std::min(record.unknowns.size(), kMostUnknowns); ++k) {
    const UnknownSummary& unknown = record.unknowns[k];
    const problem::UnknownStatement& stated = subject.problem.statement().unknowns[k];
    rows.push_back(
        {code(unknown.name), "<b>" + value_of(unknown) + "</b>",
         unknown.standard_error ? "±\u00A0" + number(*unknown.standard_error, 2) : "not estimated",
         number(stated.start, 6),
         stated.range ? number(stated.range->first, 6) + " to " + number(stated.range->second, 6)
                      : "any"});
  }
  return section("Unknowns", table({"Name", "Value", "Standard error", "Start", "Range"}, rows) +
                                 omission(record.unknowns.size(), rows.size(), "unknowns"));
}

}  // namespace jetpinn::report
