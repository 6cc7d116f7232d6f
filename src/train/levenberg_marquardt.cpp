#include "train/levenberg_marquardt.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace jetpinn::train {
namespace {

using Vector = LevenbergMarquardt::Vector;

constexpr int kMostTries = 12;
constexpr int kMostCorrections = 14;
constexpr double kLeastGain = 0.95;  // of a correction that is worth another
constexpr double kLargestDamping = 1e12;
constexpr double kStreamingCost = 16;  // of a matrix entry from memory, in multiply-adds

/// a + factor · b.
Vector plus(Vector a, double factor, const Vector& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b[i];
  return a;
}

Vector times(double factor, Vector a) {
  for (double& entry : a) entry *= factor;
  return a;
}

Vector entrywise(Vector a, const Vector& b) {
  std::transform(a.begin(), a.end(), b.begin(), a.begin(), std::multiplies());
  return a;
}

double squares(const Vector& a) { return std::inner_product(a.begin(), a.end(), a.begin(), 0.0); }

}  // namespace

LevenbergMarquardt::LevenbergMarquardt(backend::Backend& backend, backend::VectorId parameters,
                                       int terms)
    : backend_(backend),
      jacobian_(backend.make_jacobian()),
      parameters_(parameters),
      trial_(parameters + 1),
      terms_(terms) {
  backend_.reserve_vectors(trial_ + 1);
}

Vector LevenbergMarquardt::all_residuals(backend::VectorId parameters) {
  ++passes_;
  return backend_.all_residuals(parameters, terms_);
}

Vector LevenbergMarquardt::linearize() {
  start_ = backend_.read(parameters_);
  residuals_ = all_residuals(parameters_);
  return jacobian_->evaluate(parameters_);
}

void LevenbergMarquardt::scale_rows(Vector scales) {
  scales_ = std::move(scales);
  const bool of_rows = scales_.size() < start_.size() && jacobian_->forms_gram_of_rows();
  gram_ = of_rows ? backend::Gram::OfRows : backend::Gram::OfColumns;
  jacobian_->form_gram(scales_, gram_);
  const auto size = static_cast<double>(std::min(scales_.size(), start_.size()));
  multiply_adds_ +=
      static_cast<double>(scales_.size() * start_.size()) * (size / 2 + 3 * kStreamingCost);
}

bool LevenbergMarquardt::factor(double damping) {
  multiply_adds_ += std::pow(static_cast<double>(std::min(scales_.size(), start_.size())), 3) / 6;
  factored_damping_ = damping;
  return jacobian_->factor(damping);
}

Vector LevenbergMarquardt::descent(const Vector& by_row) {
  multiply_adds_ += static_cast<double>(scales_.size() * start_.size()) * kStreamingCost;
  return times(-1, gram_ == backend::Gram::OfRows
                       ? jacobian_->transposed_times(jacobian_->solve(by_row))
                       : jacobian_->solve(jacobian_->transposed_times(by_row)));
}

Vector LevenbergMarquardt::inverse_times(const Vector& by_parameter) {
  if (gram_ == backend::Gram::OfColumns) return jacobian_->solve(by_parameter);
  return times(1 / factored_damping_,
               plus(by_parameter, 1, descent(jacobian_->times(by_parameter))));
}

Vector LevenbergMarquardt::sensitivities(const Vector& by_parameter) {
  const Vector by_row = gram_ == backend::Gram::OfRows
                            ? jacobian_->solve(jacobian_->times(by_parameter))
                            : jacobian_->times(jacobian_->solve(by_parameter));
  return entrywise(times(-1, by_row), scales_);
}

Trial LevenbergMarquardt::try_step(Vector step) {
  backend_.write(trial_, plus(start_, 1, step));
  return {std::move(step), entrywise(all_residuals(trial_), scales_)};
}

Trial LevenbergMarquardt::corrected_step(const Vector& residuals) {
  constexpr double kProbe = 0.1;  // of the step, at which its curvature is measured
  const Vector velocity = descent(residuals);
  const Vector change = jacobian_->times(velocity);
  const Vector aim = plus(residuals, 1, change);
  const Vector bend =
      plus(plus(try_step(times(kProbe, velocity)).residuals, -1, residuals), -kProbe, change);
  Trial latest = try_step(plus(velocity, 1 / (kProbe * kProbe), descent(bend)));

  Trial best = latest;
  AndersonMixer mixer;
  bool has_faltered = false;
  for (int k = 0; k < kMostCorrections && std::isfinite(squares(latest.residuals)); ++k) {
    const Trial base = mixer.mix(std::move(latest), aim);
    latest = try_step(plus(base.step, 1, descent(plus(base.residuals, -1, aim))));
    const double ratio = squares(latest.residuals) / squares(best.residuals);
    if (ratio < 1) best = latest;
    if (ratio < kLeastGain) continue;
    // A step that has yet to lower the loss gets a second chance, since a new factor costs more.
    if (std::exchange(has_faltered, true) || squares(best.residuals) < squares(residuals)) break;
  }
  return best;
}

bool LevenbergMarquardt::step() {
  const Vector residuals = entrywise(residuals_, scales_);
  const double loss = squares(residuals);
  for (int tries = 0; tries < kMostTries; ++tries) {
    const bool factored = factor(damping_);
    const Trial trial = factored ? corrected_step(residuals) : Trial{};
    if (factored && squares(trial.residuals) < loss) {
      backend_.write(parameters_, plus(start_, 1, trial.step));
      damping_ /= 2;
      return true;
    }
    damping_ = std::min(damping_ * (factored ? 3 : 4), kLargestDamping);
  }
  return false;
}

}  // namespace jetpinn::train
