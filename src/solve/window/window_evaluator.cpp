#include "solve/window/window_evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backend/cpu/cpu_backend.hpp"
#include "jetpinn/error.hpp"

namespace jetpinn::solver {
namespace {

constexpr backend::VectorId kParameters = 0;
constexpr int kTerm = 0;

/// Always fused, because BLAS rounds a point differently in batches of different sizes.
std::unique_ptr<backend::Backend> backend_for(ir::Model model, const Window& window, int threads) {
  model.derived = constants_of(window);
  return backend::make_cpu_backend(model, ir::Precision::F64,
                                   {.threads = threads, .schedule = backend::Schedule::Fused});
}

}  // namespace

problem::Quantities compile_quantities(const Window& window,
                                       const std::vector<std::string>& quantities) {
  if (quantities.empty()) throw InputError("there is no quantity to evaluate");
  return window.problem.quantities(quantities);
}

std::size_t count_points(std::span<const double> coordinates, std::size_t axes) {
  if (coordinates.size() % axes != 0) {
    throw InputError(fmt::format("{} coordinates do not make whole points of {} axes",
                                 coordinates.size(), axes));
  }
  return coordinates.size() / axes;
}

WindowEvaluator::WindowEvaluator(const Window& window, const std::vector<std::string>& quantities,
                                 int threads)
    : WindowEvaluator(window, compile_quantities(window, quantities), threads) {}

WindowEvaluator::WindowEvaluator(const Window& window, problem::Quantities quantities, int threads)
    : axis_count_(window.problem.axes().size()),
      quantities_(std::move(quantities)),
      backend_(backend_for(quantities_.model(), window, threads)) {
  backend_->reserve_vectors(kParameters + 1);
  backend_->write(kParameters, window.parameters);
}

std::vector<double> WindowEvaluator::operator()(std::span<const double> coordinates) {
  std::vector<double> values(count_points(coordinates, axis_count_) *
                             quantities_.model().terms[kTerm].results);
  evaluate(coordinates, values);
  return values;
}

void WindowEvaluator::evaluate(std::span<const double> coordinates, std::span<double> values) {
  const ir::Term& term = quantities_.model().terms[kTerm];
  const std::size_t width = term.results;
  const std::size_t points = values.size() / width;
  // Nested integrals and stages give a point thousands of columns.
  constexpr std::size_t kMostNumbers = 128 * kChunk;
  const std::size_t chunk = std::clamp<std::size_t>(kMostNumbers / term.columns, 1, kChunk);
  for (std::size_t first = 0; first < points; first += chunk) {
    const std::size_t count = std::min(chunk, points - first);
    backend_->set_points(
        kTerm, quantities_.points(coordinates.subspan(first * axis_count_, count * axis_count_)));
    const std::vector<double> results = backend_->residuals(kParameters, kTerm);
    for (std::size_t quantity = 0; quantity < width; ++quantity) {
      for (std::size_t k = 0; k < count; ++k) {
        values[(first + k) * width + quantity] = results[quantity * count + k];
      }
    }
  }
}

}  // namespace jetpinn::solver
