#include "solve/training/journal.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <sstream>
#include <utility>

#include "solve/training/diagnosis.hpp"

namespace jetpinn::solver {
namespace {

template <class Whole>
Whole count_below(const io::Archive& archive, double value,
                  double end = std::numeric_limits<Whole>::max() / 2.0) {
  archive.require(value >= 0 && value < end);
  return static_cast<Whole>(value);
}

/// As one table, whose rows are those of history.csv.
void visit_history(const io::Archive& archive, std::vector<HistoryRow>& rows, std::size_t terms) {
  std::vector<double> table;
  for (const HistoryRow& row : rows) {
    table.insert(table.end(), {static_cast<double>(row.step), row.seconds,
                               static_cast<double>(row.optimizer), row.loss});
    table.insert(table.end(), row.losses.begin(), row.losses.end());
    table.insert(table.end(), row.weights.begin(), row.weights.end());
  }
  archive.value(table);
  if (!archive.is_reading()) return;
  const std::size_t width = 4 + 2 * terms;
  archive.require(table.size() % width == 0);
  for (const double* at = table.data(); at != table.data() + table.size(); at += width) {
    const int optimizer = count_below<int>(archive, at[2], ir::kOptimizerNames.size());
    rows.push_back({count_below<std::int64_t>(archive, at[0]),
                    at[1],
                    static_cast<ir::Optimizer>(optimizer),
                    at[3],
                    {at + 4, at + 4 + terms},
                    {at + 4 + terms, at + width}});
  }
}

/// As one table, with the step, the term, the zeros and the counts in each row.
void visit_histograms(const io::Archive& archive, std::vector<GradientHistogram>& histograms,
                      std::size_t terms) {
  std::vector<double> table;
  std::string layers;
  for (const GradientHistogram& each : histograms) {
    table.insert(table.end(), {static_cast<double>(each.step), static_cast<double>(each.term),
                               static_cast<double>(each.zeros)});
    table.insert(table.end(), each.counts.begin(), each.counts.end());
    layers += each.layer + ' ';
  }
  archive("table", table);
  archive("layers", layers);
  if (!archive.is_reading()) return;
  constexpr std::size_t kWidth = 3 + GradientHistogram::kBins;
  archive.require(table.size() % kWidth == 0);
  std::istringstream names(layers);
  for (const double* at = table.data(); at != table.data() + table.size(); at += kWidth) {
    GradientHistogram& each = histograms.emplace_back();
    each.step = count_below<std::int64_t>(archive, at[0]);
    each.term = count_below<int>(archive, at[1], static_cast<double>(terms));
    each.zeros = count_below<int>(archive, at[2]);
    names >> each.layer;
    std::transform(at + 3, at + kWidth, each.counts.begin(),
                   [&](double count) { return count_below<int>(archive, count); });
  }
}

}  // namespace

void Journal::decide(const std::string& decision) {
  log(decision);
  result_.decisions.push_back(decision);
}

double Journal::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Journal::add_row(ir::Optimizer optimizer, std::vector<double> losses,
                      std::vector<double> weights) {
  const double loss = std::inner_product(losses.begin(), losses.end(), weights.begin(), 0.0);
  result_.history.push_back(
      {result_.steps, seconds(), optimizer, loss, std::move(losses), std::move(weights)});
}

void Journal::add_histograms(const ir::Model& model, backend::Backend& backend,
                             backend::VectorId parameters, backend::VectorId scratch) {
  const auto added = gradient_histograms(model, backend, parameters, scratch, result_.steps);
  result_.histograms.insert(result_.histograms.end(), added.begin(), added.end());
}

std::optional<std::int64_t> Journal::histograms_step() const {
  if (result_.histograms.empty()) return std::nullopt;
  return result_.histograms.back().step;
}

void Journal::allot(double share) {
  if (stop_ == Ending::Interrupted) return;
  const double left = max_seconds_.value_or(HUGE_VAL) - elapsed();
  deadline_ = elapsed() + (hooks_.shares_time ? share : 1) * left;
  stop_.reset();
  if (left <= 0 && result_.steps > earlier_steps_) stop_ = Ending::OutOfTime;
}

void Journal::poll(ir::Optimizer optimizer, bool is_done) {
  if (stop_) return;
  HistoryRow row = last_row();
  row.step = result_.steps;
  row.seconds = seconds();
  row.optimizer = optimizer;
  if (!hooks_.progress(row)) {
    stop_ = Ending::Interrupted;
  } else if (elapsed() >= deadline_ && !is_done && row.step > earlier_steps_) {
    stop_ = Ending::OutOfTime;
  }
}

void Journal::visit(const io::Archive& archive, std::size_t terms) {
  double so_far = seconds();
  archive("seconds", so_far);
  archive("steps", result_.steps);
  archive("decisions", result_.decisions);
  visit_history(archive["history"], result_.history, terms);
  visit_histograms(archive["histograms"], result_.histograms, terms);
  if (!archive.is_reading()) return;
  earlier_seconds_ = so_far;
  earlier_steps_ = result_.steps;
}

}  // namespace jetpinn::solver
