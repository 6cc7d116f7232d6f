#include "solve/training/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "jetpinn/error.hpp"
#include "network/initialization.hpp"
#include "solve/training/diagnosis.hpp"
#include "solve/training/fresh_points.hpp"
#include "solve/training/quadrature_error.hpp"
#include "solve/training/sensitivity.hpp"

namespace jetpinn::solver {
namespace {

constexpr backend::VectorId kParameters = 0;

double rms(const problem::Problem& problem, const std::vector<double>& losses, int term) {
  return std::sqrt(losses[term] / problem.model().terms[term].stages);
}

/// A loss that is NaN is the worst.
int worst_term(const problem::Problem& problem, const std::vector<double>& losses) {
  int worst = 0;
  double largest = -1;
  for (int term = 0; term < std::ssize(losses) && !std::isnan(largest); ++term) {
    if (problem.term_points(term).is_data || rms(problem, losses, term) <= largest) continue;
    worst = term;
    largest = rms(problem, losses, term);
  }
  return worst;
}

/// For what more training cannot change. `why` goes on from the assessment's "but".
void give_up(Verdict& verdict, const std::string& why) {
  verdict.converged = false;
  verdict.hopeless = true;
  verdict.assessment += ", but " + why;
}

}  // namespace

void Verdict::visit(const io::Archive& archive, const problem::Problem& problem) {
  const std::size_t terms = problem.model().terms.size();
  archive.sized("losses", losses, terms);
  archive("tolerance", tolerance);
  archive("converged", converged);
  archive("hopeless", hopeless);
  archive("gross_misfit", misfit.gross);
  archive("smooth_misfit", misfit.smooth);
  archive("excess", excess);
  archive("assessment", assessment);
  archive("fault", fault);
  const io::Archive part = archive["worst_point"];
  if (!part.holds(worst_point.has_value())) return;
  WorstPoint& worst = worst_point ? *worst_point : worst_point.emplace();
  part("term", worst.term);
  part.sized("coordinates", worst.coordinates, problem.axes().size());
  part("residual", worst.residual);
  part.require(static_cast<std::size_t>(worst.term) < terms);
}

double worst_residual(const problem::Problem& problem, const std::vector<double>& losses) {
  const int term = worst_term(problem, losses);
  return problem.term_points(term).is_data ? 0 : rms(problem, losses, term);
}

double allowed_error(double tolerance) { return std::max(1e-3, 10 * tolerance); }

Judge::Judge(const problem::Problem& problem, const Journal& journal)
    : problem_(problem),
      journal_(journal),
      backend_(journal.make_backend(problem.model(), problem.plan().precision)) {
  backend_->reserve_vectors(kParameters + 1);
}

ir::Points Judge::latest_draw(int term) const {
  const std::size_t count = fresh_point_count(problem_, term);
  if (count == 0) return {};
  return problem_.sample(term,
                         {problem_.plan().seed, problem::Stream::Validation, draws_ - 1, 1, count});
}

std::vector<double> Judge::fresh_losses(const std::vector<double>& parameters) {
  ++draws_;
  for (int term = 0; term < std::ssize(problem_.model().terms); ++term) {
    backend_->set_points(term, latest_draw(term));
  }
  return losses_on_same_points(parameters);
}

std::vector<double> Judge::losses_on_same_points(const std::vector<double>& parameters) {
  backend_->write(kParameters, parameters);
  return backend_->losses(kParameters);
}

double Judge::untrained_residual() {
  const double residual =
      worst_residual(problem_, fresh_losses(network::initial_parameters(problem_.model(), 0)));
  return std::isfinite(residual) ? std::max(residual, 1.0) : 1;
}

void Judge::measure(const std::vector<double>& parameters, const CornerFading& fading,
                    Verdict& verdict) {
  ++draws_;
  backend_->write(kParameters, parameters);
  for (int term = 0; term < std::ssize(problem_.model().terms); ++term) {
    const ir::Points points = latest_draw(term);
    backend_->set_points(term, points);
    const std::vector<double> residuals = backend_->residuals(kParameters, term);
    const std::vector<double> weights = fading.weights(problem_, term, points);
    double& loss = verdict.losses.emplace_back();
    std::size_t worst = 0;
    double largest = 0;
    for (std::size_t row = 0; row < residuals.size(); ++row) {
      const double square = weights[row % points.count] * residuals[row] * residuals[row];
      loss += square / static_cast<double>(points.count);
      if (square > largest) worst = row;
      largest = std::max(largest, square);
    }
    if (!std::isfinite(loss) && !verdict.fault) {
      verdict.fault = find_non_finite_residual(problem_, *backend_, kParameters, term, points)
                          .value_or("the loss overflows");
    }
    if (problem_.term_points(term).is_data && points.count > 0)
      verdict.misfit.add(problem_, term, points, residuals);
    if (problem_.term_points(term).is_data || largest == 0) continue;
    if (verdict.worst_point && verdict.worst_point->residual >= std::sqrt(largest)) continue;
    verdict.worst_point = {term, problem_.coordinates_of(points, 0, worst % points.count),
                           std::sqrt(largest)};
  }
}

bool Judge::zero_would_pass(double tolerance) {
  // A term that is undefined at zero does not keep a network from coming close to it. A shifted
  // field's zero is a constant of its own size, which may well be the answer.
  const auto is_shifted = [](const problem::FieldScale& field) { return field.shift != 0; };
  if (std::ranges::any_of(problem_.field_scales(), is_shifted)) return false;
  const std::vector<double> losses =
      losses_on_same_points(std::vector<double>(problem_.model().parameter_count));
  for (int term = 0; term < std::ssize(losses); ++term) {
    if (rms(problem_, losses, term) > tolerance) return false;
  }
  return true;
}

void Judge::check_error(const std::vector<double>& parameters, const DescentState& state,
                        double tolerance, Verdict& verdict) const {
  constexpr double kUndetermined = 5e3;
  if (journal_.stop() == Ending::Interrupted) return;
  if (!jacobian_is_affordable(problem_, Counts::Own)) {
    verdict.assessment += "; the Jacobian is too large to tell what error that can hide";
    return;
  }
  const double factor = amplification({problem_, parameters}, state, journal_).value_or(NAN);
  const double error =
      factor * std::max(worst_residual(problem_, verdict.losses), verdict.misfit.smooth);
  // Noise causes a larger error anyway, and a lower residual would come at the cost of the fit.
  const double allowed = allowed_error(tolerance) * (state.data_weight < 1 ? 10 : 1);
  if (std::isnan(factor)) {
    verdict.converged = false;
    verdict.assessment += ", but the residuals' derivatives are not finite, so it proves nothing";
  } else if (factor > kUndetermined) {
    give_up(verdict,
            fmt::format(
                "the problem hardly determines its solution, if at all: a change in a field or an "
                "unknown shows {:.0e} times smaller in the residuals. Look for a missing condition",
                factor));
  } else if (error > allowed) {
    verdict.converged = false;
    verdict.excess = error / allowed;
    verdict.assessment +=
        fmt::format(", but this problem can hide an error of {:.0e} behind it", error);
  } else if (!has_data(problem_) && state.fading.corners().empty()) {
    verdict.assessment += fmt::format(", which should keep the relative error below {:.0e}", error);
  }
}

void Judge::check_integrals(const std::vector<double>& parameters, double tolerance,
                            Verdict& verdict) const {
  try {
    for (const QuadratureError& error : quadrature_errors(problem_, parameters, journal_)) {
      // The tolerance does not bind the data.
      const bool is_data = problem_.term_points(error.term).is_data;
      if (error.rms <= (is_data ? allowed_error(tolerance) : tolerance)) continue;
      give_up(verdict, fmt::format("the integrals in {} are too coarse: twice the nodes move its "
                                   "residual by {:.0e}. Give more, as in integral(e, x, a, b, "
                                   "200), or split the interval where the integrand is sharp",
                                   problem_.model().terms[error.term].name, error.rms));
      return;
    }
  } catch (const InputError&) {
    verdict.assessment += "; the integrals are too large to check with more nodes";
  }
}

Verdict Judge::judge(const std::vector<double>& parameters, std::optional<double> tolerance,
                     const DescentState& state) {
  Verdict verdict;
  verdict.tolerance = tolerance;
  measure(parameters, state.fading, verdict);
  const double residual = worst_residual(problem_, verdict.losses);
  verdict.assessment =
      fmt::format("the worst RMS residual on fresh points is {:.2e} ({}{})", residual,
                  problem_.model().terms[worst_term(problem_, verdict.losses)].name,
                  state.fading.corners().empty() ? "" : ", faded near singular corners");
  if (const auto missing = problem_.missing_condition()) {
    give_up(verdict, "the solution is not unique: " + *missing);
    return verdict;
  }
  if (!tolerance || verdict.fault) return verdict;
  if (zero_would_pass(*tolerance)) {
    give_up(verdict,
            "that proves nothing, since zero would meet the tolerance too: add a condition that "
            "rules zero out, or tighten the tolerance");
    return verdict;
  }
  verdict.excess = residual / *tolerance;
  verdict.converged = verdict.excess <= 1;
  verdict.assessment +=
      fmt::format(", {} the tolerance {:.2e}", verdict.converged ? "within" : "above", *tolerance);
  if (const std::optional<std::string>& missed = verdict.misfit.gross) {
    verdict.assessment += (verdict.converged ? ", but " : ", and ") + *missed;
    verdict.converged = false;
  }
  if (verdict.converged) check_integrals(parameters, *tolerance, verdict);
  if (verdict.converged) check_error(parameters, state, *tolerance, verdict);
  return verdict;
}

}  // namespace jetpinn::solver
