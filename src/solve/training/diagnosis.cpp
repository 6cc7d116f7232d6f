#include "solve/training/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace jetpinn::solver {
namespace {

void count_entry(GradientHistogram& histogram, double entry) {
  using H = GradientHistogram;
  if (entry == 0) {
    ++histogram.zeros;
    return;
  }
  const double bin = (std::log10(std::abs(entry)) - H::kFirstDecade) * H::kBinsPerDecade;
  ++histogram.counts[static_cast<int>(std::fmax(0, std::fmin(bin, H::kBins - 1)))];
}

std::size_t first_non_finite(const std::vector<double>& values) {
  return std::ranges::find_if(values, [](double x) { return !std::isfinite(x); }) - values.begin();
}

}  // namespace

bool all_finite(const std::vector<double>& values) {
  return first_non_finite(values) == values.size();
}

std::string describe_point(const problem::Problem& problem,
                           const std::vector<double>& coordinates) {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
    if (std::isnan(coordinates[axis])) continue;
    parts.push_back(fmt::format("{} = {:.9g}", problem.axes()[axis].name, coordinates[axis]));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<GradientHistogram> gradient_histograms(const ir::Model& model,
                                                   backend::Backend& backend,
                                                   backend::VectorId parameters,
                                                   backend::VectorId scratch, std::int64_t step) {
  const std::vector<ir::Tensor> layers = ir::weight_tensors(model);
  std::vector<GradientHistogram> histograms;
  for (int term = 0; term < static_cast<int>(model.terms.size()); ++term) {
    backend.term_gradient(parameters, term, scratch);
    const std::vector<double> gradient = backend.read(scratch);
    for (const ir::Tensor& layer : layers) {
      GradientHistogram histogram{step, term, layer.layer};
      for (int i = 0; i < layer.size(); ++i) count_entry(histogram, gradient[layer.first + i]);
      histograms.push_back(std::move(histogram));
    }
  }
  return histograms;
}

std::optional<std::string> find_non_finite_residual(const problem::Problem& problem,
                                                    backend::Backend& backend,
                                                    backend::VectorId parameters, int term,
                                                    const ir::Points& points) {
  const std::vector<double> residuals = backend.residuals(parameters, term);
  const std::size_t at = first_non_finite(residuals);
  if (at == residuals.size()) return std::nullopt;
  return fmt::format("the residual of {} is not finite at {}", problem.model().terms[term].name,
                     describe_point(problem, problem.coordinates_of(points, 0, at % points.count)));
}

std::optional<std::string> find_non_finite(const problem::Problem& problem,
                                           const std::function<ir::Points(int term)>& points,
                                           backend::Backend& backend, backend::VectorId parameters,
                                           backend::VectorId scratch) {
  if (!all_finite(backend.read(parameters))) return std::nullopt;
  const std::vector<ir::Term>& terms = problem.model().terms;
  for (int term = 0; term < static_cast<int>(terms.size()); ++term) {
    auto fault = find_non_finite_residual(problem, backend, parameters, term, points(term));
    if (fault) return fault;
    backend.term_gradient(parameters, term, scratch);
    if (!all_finite(backend.read(scratch))) {
      return fmt::format("the gradient of {} is not finite", terms[term].name);
    }
  }
  return std::nullopt;
}

}  // namespace jetpinn::solver
