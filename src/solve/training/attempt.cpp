#include "solve/training/attempt.hpp"

#include <utility>

#include "solve/training/diagnosis.hpp"
#include "solve/training/start.hpp"

namespace jetpinn::solver {

Attempt::Attempt(problem::Problem problem, std::vector<double> parameters, std::uint64_t seed,
                 DescentState state, Journal& journal)
    : problem_(std::move(problem)),
      journal_(journal),
      backend_(journal.make_backend(problem_.model(), problem_.plan().precision)),
      descent_(problem_, *backend_, kParameters, std::move(state)) {
  if (parameters.empty()) {
    descent_.sample_widely();
    parameters = finite_start(problem_.model(), seed, *backend_, kScratch, journal);
  }
  backend_->write(kParameters, parameters);
  best_.parameters = std::move(parameters);
  sample();
  if (!journal_.histograms_step()) add_histograms();
}

void Attempt::add_histograms() {
  journal_.add_histograms(problem_.model(), *backend_, kParameters, kScratch);
}

void Attempt::sample() {
  std::vector<double> losses = descent_.sample();
  double squares = 0;
  for (int term = 0; term < std::ssize(losses); ++term) {
    if (problem_.term_points(term).is_data && descent_.state().data_weight < 1) continue;
    squares += losses[term] / problem_.model().terms[term].stages;
  }
  if (best_.losses.empty()) best_.losses = losses;
  // The lowest of many noisy scores is partly luck, while the error still tends to fall.
  constexpr double kLuck = 1.2;
  if (std::sqrt(squares) < kLuck * best_.score) {
    best_ = {latest(), losses, std::min(best_.score, std::sqrt(squares))};
  }
  journal_.add_row(ir::Optimizer::Lm, std::move(losses), descent_.weights());
}

void Attempt::iterate(std::int64_t count) {
  for (; count > 0 && !journal_.stop() && !fault_; --count) {
    if (descent_.linearize()) {
      failures_ = 0;
      journal_.poll(ir::Optimizer::Lm);
      if (!journal_.stop()) descent_.step();
    } else {
      back_off();
    }
    ++iterations_;
    ++journal_.steps();
    sample();
    journal_.poll(ir::Optimizer::Lm, count == 1);
  }
}

void Attempt::back_off() {
  constexpr int kMostFailures = 8;
  if (++failures_ > kMostFailures) {
    const auto points = [&](int term) { return descent_.points(term); };
    fault_ = find_non_finite(problem_, points, *backend_, kParameters, kScratch)
                 .value_or("the residuals' derivatives overflow");
  }
  backend_->write(kParameters, best_.parameters);
  descent_.state().damping *= 10;
}

void Attempt::set_data_weight(double weight) {
  descent_.state().data_weight = weight;
  best_.score = HUGE_VAL;
  sample();
}

double Attempt::share_near(const CornerFading::Corner& corner, double radius) {
  backend_->write(kScratch, best_.parameters);
  double near = 0;
  double all = 0;
  for (int term = 0; term < std::ssize(problem_.model().terms); ++term) {
    const train::TermRows& rows = descent_.rows()[term];
    if (rows.is_data || rows.point_weights.empty()) continue;
    const std::vector<double> distances =
        squared_distances(problem_, corner, descent_.points(term));
    const std::vector<double> residuals = backend_->residuals(kScratch, term);
    for (std::size_t row = 0; row < residuals.size(); ++row) {
      const std::size_t point = row % distances.size();
      const double square = rows.point_weights[point] * residuals[row] * residuals[row];
      all += square;
      if (distances[point] < radius * radius) near += square;
    }
  }
  return near / all;
}

}  // namespace jetpinn::solver
