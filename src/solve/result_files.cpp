#include "solve/result_files.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "io/csv_writer.hpp"
#include "jetpinn/info.hpp"
#include "report/report.hpp"
#include "solve/names.hpp"
#include "solve/point_sets.hpp"

namespace jetpinn::solver {
namespace {

using Json = nlohmann::ordered_json;

Json number_or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

void add_unknowns(Json& json, const Summary& summary) {
  json["unknowns"] = Json::object();
  json["standard_errors"] = Json::object();
  for (const UnknownSummary& unknown : summary.unknowns) {
    json["unknowns"][unknown.name] = unknown.value;
    if (unknown.standard_error) json["standard_errors"][unknown.name] = *unknown.standard_error;
  }
}

Json to_json(const WorstResidual& worst) {
  Json json = {{"term", worst.term}, {"coordinates", Json::object()}, {"residual", worst.residual}};
  for (const WorstResidual::Coordinate& coordinate : worst.coordinates) {
    json["coordinates"][coordinate.axis] = coordinate.value;
  }
  return json;
}

Json to_json(const WindowSummary& window) {
  Json json = {{"t", window.time ? Json(*window.time) : Json()}, {"parameters", window.parameters}};
  for (const NetworkSummary& network : window.networks) {
    json["networks"].push_back({{"kind", network.kind},
                                {"width", network.width},
                                {"depth", network.depth},
                                {"activation", network.activation},
                                {"fourier_features", network.fourier_features}});
  }
  return json;
}

Json scales_json(const Summary& summary) {
  Json json = {{"fields", Json::object()}, {"unknowns", Json::object()}};
  for (const FieldSummary& field : summary.fields) {
    json["fields"][field.name] = {{"shift", field.shift}, {"scale", field.scale}};
  }
  for (const UnknownSummary& unknown : summary.unknowns) {
    json["unknowns"][unknown.name] = unknown.scale;
  }
  for (const TermSummary& term : summary.terms) json["equations"][term.name] = term.scales;
  return json;
}

}  // namespace

std::vector<std::string> result_file_names() {
  std::vector<std::string> names = report::vtk_file_names();
  names.insert(names.begin(), {kModelFile, kSummaryFile, kHistoryFile, kHistogramsFile,
                               kSolutionFile, kReportFile});
  return names;
}

std::string summary_json(const Summary& summary, const std::vector<ReferenceError>& errors) {
  Json json = {{"converged", summary.converged()},
               {"ending", to_string(summary.ending)},
               {"explanation", summary.explanation},
               {"tolerance", number_or_null(summary.tolerance)},
               {"steps", summary.steps},
               {"seconds", summary.seconds},
               {"device", summary.device},
               {"precision", summary.precision},
               {"threads", summary.threads},
               {"ranks", summary.ranks},
               {"seed", summary.seed},
               {"parameters", summary.parameters},
               {"version", version()}};
  for (const TermSummary& term : summary.terms) {
    json["losses"][term.name] = term.loss;
    json["weights"][term.name] = term.weight;
  }
  add_unknowns(json, summary);
  for (const ReferenceError& error : errors) {
    if (error.unsolved > 0) json["unsolved_points"][error.quantity] = error.unsolved;
    json["errors"][error.quantity] = number_or_null(error.relative_l2);
    json["rms_errors"][error.quantity] = error.rms;
  }
  json["worst_point"] = summary.worst_point ? to_json(*summary.worst_point) : Json();
  json["decisions"] = summary.decisions;
  for (const WindowSummary& window : summary.windows) json["windows"].push_back(to_json(window));
  json["scales"] = scales_json(summary);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string history_csv(const RunRecord& run) {
  std::vector<std::string> names = {"step", "seconds", "optimizer", "loss"};
  for (const TermSummary& term : run.summary.terms) names.push_back("loss." + term.name);
  for (const TermSummary& term : run.summary.terms) names.push_back("weight." + term.name);
  io::CsvWriter csv;
  csv.header(names);
  for (const HistoryRow& row : run.history) {
    csv.integer(row.step);
    csv.number(row.seconds);
    csv.text(name_of(row.optimizer));
    csv.number(row.loss);
    for (const double loss : row.losses) csv.number(loss);
    for (const double weight : row.weights) csv.number(weight);
    csv.end_row();
  }
  return csv.take();
}

double bin_edge(int bin) {
  using Histogram = GradientHistogram;
  return std::pow(10,
                  Histogram::kFirstDecade + static_cast<double>(bin) / Histogram::kBinsPerDecade);
}

std::string histograms_csv(const RunRecord& run) {
  io::CsvWriter csv;
  csv.header({"step", "term", "layer", "low", "high", "count"});
  for (const GradientHistogram& histogram : run.histograms) {
    const auto add_bin = [&](double low, double high, int count) {
      if (count == 0) return;
      csv.integer(histogram.step);
      csv.text(run.summary.terms[histogram.term].name);
      csv.text(histogram.layer);
      csv.number(low);
      csv.number(high);
      csv.integer(count);
      csv.end_row();
    };
    add_bin(0, 0, histogram.zeros);
    for (int bin = 0; bin < GradientHistogram::kBins; ++bin) {
      // The two end bins are open.
      add_bin(bin == 0 ? 0 : bin_edge(bin),
              bin + 1 == GradientHistogram::kBins ? HUGE_VAL : bin_edge(bin + 1),
              histogram.counts[bin]);
    }
  }
  return csv.take();
}

Gaps write_values_csv(const SolutionData& solution, const std::vector<std::string>& quantities,
                      std::span<const double> coordinates, std::ostream& out) {
  constexpr std::size_t kRowsAtOnce = 32768;
  const SharedEvaluator evaluator(solution.model, quantities);
  std::vector<std::string> names = axis_names(solution.model.problem);
  const std::size_t axes = names.size();
  names.insert(names.end(), quantities.begin(), quantities.end());
  io::CsvWriter csv;
  csv.header(names);
  Gaps gaps;
  while (!coordinates.empty()) {
    const std::size_t rows = std::min(coordinates.size() / axes, kRowsAtOnce);
    const std::vector<double> values =
        evaluator.values(coordinates.first(rows * axes), solution.threads, &gaps);
    auto value = values.begin();
    for (std::size_t row = 0; row < rows; ++row) {
      for (const double coordinate : coordinates.first(axes)) csv.number(coordinate);
      for (std::size_t k = 0; k < quantities.size(); ++k) csv.number(*value++);
      csv.end_row();
      coordinates = coordinates.subspan(axes);
    }
    if (!(out << csv.take() << std::flush)) throw RunError("cannot write the values");
  }
  return gaps;
}

}  // namespace jetpinn::solver
