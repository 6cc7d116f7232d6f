#include "solve/trained_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "backend/cpu/cpu_backend.hpp"
#include "jetpinn/error.hpp"

namespace jetpinn::solver {
namespace {

constexpr backend::VectorId kParameters = 0;
constexpr int kTerm = 0;

const std::vector<std::string>& at_least_one(const std::vector<std::string>& quantities) {
  if (quantities.empty()) throw InputError("there is no quantity to evaluate");
  return quantities;
}

std::size_t count_points(std::span<const double> coordinates, std::size_t axes) {
  if (coordinates.size() % axes != 0) {
    throw InputError(fmt::format("{} coordinates do not make whole points of {} axes",
                                 coordinates.size(), axes));
  }
  return coordinates.size() / axes;
}

std::unique_ptr<backend::Backend> backend_for(ir::Model model, const Window& window, int threads) {
  model.derived = constants_of(window);
  return backend::make_cpu_backend(model, ir::Precision::F64, {.threads = threads});
}

}  // namespace

const std::vector<double>& constants_of(const Window& window) {
  return window.constants.empty() ? window.problem.model().derived : window.constants;
}

std::optional<std::size_t> time_axis(const problem::Problem& problem) {
  const std::vector<problem::Axis>& axes = problem.axes();
  const auto time = std::ranges::find_if(axes, &problem::Axis::is_time);
  if (time == axes.end()) return std::nullopt;
  return time - axes.begin();
}

WindowEvaluator::WindowEvaluator(const Window& window, const std::vector<std::string>& quantities,
                                 int threads)
    : axis_count_(window.problem.axes().size()),
      quantity_count_(quantities.size()),
      quantities_(window.problem.quantities(at_least_one(quantities))),
      backend_(backend_for(quantities_.model(), window, threads)) {
  backend_->reserve_vectors(kParameters + 1);
  set_parameters(window.parameters);
}

void WindowEvaluator::set_parameters(const std::vector<double>& parameters) {
  backend_->write(kParameters, parameters);
}

std::vector<double> WindowEvaluator::operator()(std::span<const double> coordinates) {
  const std::size_t points = count_points(coordinates, axis_count_);
  // Nested integrals and stages give a point thousands of columns.
  constexpr std::size_t kMostNumbers = 128 * kChunk;
  const std::size_t chunk =
      std::clamp<std::size_t>(kMostNumbers / quantities_.model().terms[kTerm].columns, 1, kChunk);
  std::vector<double> values(points * quantity_count_);
  for (std::size_t first = 0; first < points; first += chunk) {
    const std::size_t count = std::min(chunk, points - first);
    backend_->set_points(
        kTerm, quantities_.points(coordinates.subspan(first * axis_count_, count * axis_count_)));
    const std::vector<double> results = backend_->residuals(kParameters, kTerm);
    for (std::size_t quantity = 0; quantity < quantity_count_; ++quantity) {
      for (std::size_t k = 0; k < count; ++k) {
        values[(first + k) * quantity_count_ + quantity] = results[quantity * count + k];
      }
    }
  }
  return values;
}

Evaluator::Evaluator(const TrainedModel& model, std::vector<std::string> quantities, int threads)
    : model_(model),
      quantities_(std::move(quantities)),
      threads_(threads),
      time_axis_(time_axis(model.problem)),
      open_(model.windows.front(), quantities_, threads) {}

std::vector<double> Evaluator::operator()(std::span<const double> coordinates) {
  const std::size_t axes = model_.problem.axes().size();
  const std::size_t points = count_points(coordinates, axes);
  const auto point = [&](std::size_t row) { return coordinates.subspan(row * axes, axes); };
  std::vector<std::vector<std::size_t>> rows(model_.windows.size());
  for (std::size_t row = 0; row < points; ++row) {
    if (const auto window = window_of(point(row))) rows[*window].push_back(row);
  }

  const std::size_t width = quantities_.size();
  std::vector<double> values(points * width, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t window = 0; window < rows.size(); ++window) {
    if (rows[window].empty()) continue;
    std::vector<double> own;
    for (const std::size_t row : rows[window]) {
      own.insert(own.end(), point(row).begin(), point(row).end());
    }
    const std::vector<double> results = evaluator_of(window)(own);
    for (std::size_t k = 0; k < rows[window].size(); ++k) {
      const std::span<const double> row(&results[k * width], width);
      std::ranges::copy(row, &values[rows[window][k] * width]);
      if (std::ranges::any_of(row, [](double value) { return std::isnan(value); })) {
        ++gaps_.undefined;
      }
    }
  }
  return values;
}

/// The time at which two windows meet belongs to the earlier one, which the later only imitates.
std::optional<std::size_t> Evaluator::window_of(std::span<const double> point) {
  if (!model_.problem.contains(point)) {
    ++gaps_.outside;
    return std::nullopt;
  }
  if (!time_axis_) return 0;
  const std::size_t axis = *time_axis_;
  const double time = point[axis];
  const auto end_of = [axis](const Window& window) { return window.problem.axes()[axis].high; };
  const std::vector<Window>& windows = model_.windows;
  if (time > end_of(windows.back()) + model_.problem.axes()[axis].slack()) {
    ++gaps_.unsolved;
    return std::nullopt;
  }
  return std::ranges::lower_bound(windows.begin(), windows.end() - 1, time, {}, end_of) -
         windows.begin();
}

WindowEvaluator& Evaluator::evaluator_of(std::size_t window) {
  if (window != open_window_) {
    open_ = WindowEvaluator(model_.windows[window], quantities_, threads_);
    open_window_ = window;
  }
  return open_;
}

}  // namespace jetpinn::solver
