#include "solve/training/field_probe.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <span>

#include "backend/cpu/cpu_backend.hpp"
#include "train/adaptive_sampling.hpp"

namespace jetpinn::solver {
namespace {

using math::Opcode;
using Output = std::pair<int, int>;  // a network, and one of its outputs

constexpr backend::VectorId kParameters = 0;
constexpr backend::VectorId kGradient = 1;
constexpr std::size_t kValues = 1024;  // of each field inside the region
// A field that is truly zero is measured against this much of its scale. An unknown, which
// is 0 at its start, is measured against all of its own.
constexpr double kLeastSize = 1e-2;

/// For each output that a term reads, the first evaluation that gives it.
std::map<Output, int> outputs_read(const ir::Term& term, bool values_only) {
  std::map<Output, int> evaluations;
  for (const math::Instruction& read : term.residual.code) {
    if (read.opcode != Opcode::Jet || (values_only && read.c != 0)) continue;
    evaluations.emplace(Output{term.evaluations[read.a].network, read.b}, read.a);
  }
  return evaluations;
}

/// A term whose results are those outputs' values. Its adjoint takes their seeds from further
/// columns, [stage][result], whatever the results are.
ir::Term term_of_values(const ir::Term& term) {
  ir::Term probe;
  probe.stages = term.stages;
  probe.residual.registers = probe.adjoint.registers = 1;
  std::map<int, int> renumbered;
  for (const auto& [output, source] : outputs_read(term, false)) {
    const auto [entry, is_new] = renumbered.emplace(source, std::ssize(renumbered));
    if (is_new)
      probe.evaluations.push_back({output.first, term.evaluations[source].first_column, {}});
    const int result = probe.results++;
    probe.residual.code.push_back({Opcode::Jet, 0, entry->second, output.second, 0});
    probe.residual.code.push_back({Opcode::StoreResult, 0, result, 0, 0});
    probe.adjoint.code.push_back({Opcode::Column, 0, term.columns + result, 0, 0});
    probe.adjoint.code.push_back({Opcode::StoreAdjoint, 0, entry->second, output.second, 0});
  }
  probe.stage_columns = probe.results;
  probe.columns = term.columns + probe.stages * probe.results;
  return probe;
}

ir::Points points_to_probe(const problem::Problem& problem, int term) {
  const problem::TermPoints& points = problem.term_points(term);
  if (points.count == 0) return {};
  const ir::Model& model = problem.model();
  const std::size_t values =
      points.interior || points.exhaustive ? kValues : kValues / 8 / model.terms.size();
  const std::size_t count =
      std::max<std::size_t>(values / model.terms[term].stages, points.interior ? 32 : 1);
  ir::Points drawn = problem.sample(
      term, {0, problem::Stream::Validation, -1, 1, points.exhaustive ? points.count : count});
  if (drawn.count <= count) return drawn;
  return train::select_points(drawn, static_cast<int>(problem.axes().size()),
                              std::vector<double>(drawn.count), count, 0)
      .points;
}

}  // namespace

FieldProbe::FieldProbe(const problem::Problem& problem) : model_(problem.model()) {
  std::set<Output> by_value;
  for (const ir::Term& term : model_.terms) {
    for (const auto& entry : outputs_read(term, true)) by_value.insert(entry.first);
  }
  std::map<Output, int> fields;
  std::size_t first = 0;
  for (int t = 0; t < std::ssize(model_.terms); ++t) {
    const std::size_t count = points_.emplace_back(points_to_probe(problem, t)).count;
    for (const auto& entry : outputs_read(model_.terms[t], false)) {
      const int field = fields.emplace(entry.first, std::ssize(fields)).first->second;
      runs_.push_back({field, first, count * model_.terms[t].stages,
                       !by_value.contains(entry.first),
                       entry.first.first < std::ssize(problem.architectures()) ? kLeastSize : 1});
      first += runs_.back().count;
    }
    model_.terms[t] = term_of_values(model_.terms[t]);
    points_.back().values.resize(count * model_.terms[t].columns);
  }
  backend_ = backend::make_cpu_backend(model_, ir::Precision::F64, {.threads = 1});
  backend_->reserve_vectors(kGradient + 1);
  for (int t = 0; t < std::ssize(points_); ++t) backend_->set_points(t, points_[t]);
}

void FieldProbe::centre(Vector& values) const {
  for (const Run& run : runs_) {
    if (!run.centred) continue;
    const auto own = std::span(values).subspan(run.first, run.count);
    const double mean = std::reduce(own.begin(), own.end()) / static_cast<double>(run.count);
    for (double& value : own) value -= mean;
  }
}

FieldProbe::Vector FieldProbe::values(const Vector& parameters) {
  backend_->write(kParameters, parameters);
  Vector all;
  for (int term = 0; term < std::ssize(model_.terms); ++term) {
    const Vector part = backend_->residuals(kParameters, term);
    all.insert(all.end(), part.begin(), part.end());
  }
  centre(all);
  return all;
}

double FieldProbe::relative_size(const Vector& change, const Vector& values) const {
  std::map<int, std::pair<double, double>> squares;  // by field
  for (const Run& run : runs_) {
    for (std::size_t i = run.first; i < run.first + run.count; ++i) {
      squares[run.field].first += change[i] * change[i];
      squares[run.field].second += values[i] * values[i] + run.least_size * run.least_size;
    }
  }
  double largest = 0;
  for (const auto& entry : squares) {
    const double ratio = entry.second.first / entry.second.second;
    largest = std::isnan(ratio) ? HUGE_VAL : std::max(largest, ratio);
  }
  return std::sqrt(largest);
}

double FieldProbe::relative_change(const Vector& from_values, const Vector& to_values) const {
  Vector change(to_values.size());
  std::transform(to_values.begin(), to_values.end(), from_values.begin(), change.begin(),
                 std::minus());
  return relative_size(change, to_values);
}

FieldProbe::Vector FieldProbe::pull_back(const Vector& parameters, Vector weights) {
  centre(weights);
  auto next = weights.begin();
  for (int t = 0; t < std::ssize(model_.terms); ++t) {
    const ir::Term& term = model_.terms[t];
    const std::size_t count = points_[t].count;
    for (int row = 0; row < term.results * term.stages; ++row) {
      const int column =
          term.columns - (term.stages - row % term.stages) * term.results + row / term.stages;
      std::copy_n(next, count, points_[t].values.data() + column * count);
      next += static_cast<std::ptrdiff_t>(count);
    }
    backend_->set_points(t, points_[t]);
  }
  backend_->write(kParameters, parameters);
  backend_->gradient(kParameters, kGradient);
  return backend_->read(kGradient);
}

}  // namespace jetpinn::solver
