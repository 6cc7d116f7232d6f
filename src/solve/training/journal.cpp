#include "solve/training/journal.hpp"

#include <numeric>
#include <utility>

#include "solve/training/diagnosis.hpp"

namespace jetpinn::solver {

void Journal::decide(const std::string& decision) {
  log(decision);
  result_.decisions.push_back(decision);
}

double Journal::seconds() const {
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

bool Journal::allot(double share) {
  const double left = max_seconds_.value_or(HUGE_VAL) - seconds();
  if (stop_ == Ending::Interrupted) return false;
  deadline_ = seconds() + share * left;
  stop_ = left > 0 ? std::nullopt : std::optional(Ending::OutOfTime);
  return !stop_;
}

void Journal::poll(ir::Optimizer optimizer, bool is_done) {
  if (stop_) return;
  HistoryRow row = last_row();
  row.step = result_.steps;
  row.seconds = seconds();
  row.optimizer = optimizer;
  if (!hooks_.progress(row)) {
    stop_ = Ending::Interrupted;
  } else if (row.seconds >= deadline_ && !is_done) {
    stop_ = Ending::OutOfTime;
  }
}

}  // namespace jetpinn::solver
