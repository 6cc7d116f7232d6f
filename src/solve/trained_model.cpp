#include "solve/trained_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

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

}  // namespace

Evaluator::Evaluator(const TrainedModel& model, const std::vector<std::string>& quantities,
                     int threads)
    : problem_(model.problem),
      quantities_(problem_.quantities(at_least_one(quantities))),
      quantity_count_(quantities.size()),
      backend_(backend::make_cpu_backend(quantities_.model(), ir::Precision::F64,
                                         {.threads = threads})) {
  backend_->reserve_vectors(kParameters + 1);
  backend_->write(kParameters, model.parameters);
}

std::vector<double> Evaluator::operator()(std::span<const double> coordinates) {
  const std::size_t axes = problem_.axes().size();
  if (coordinates.size() % axes != 0) {
    throw InputError(fmt::format("{} coordinates do not make whole points of {} axes",
                                 coordinates.size(), axes));
  }
  const std::size_t points = coordinates.size() / axes;
  std::vector<double> values(points * quantity_count_, std::numeric_limits<double>::quiet_NaN());
  for (std::size_t first = 0; first < points; first += kChunk) {
    evaluate_chunk(coordinates.subspan(first * axes, std::min(kChunk, points - first) * axes),
                   std::span(values).subspan(first * quantity_count_));
  }
  return values;
}

void Evaluator::evaluate_chunk(std::span<const double> coordinates, std::span<double> values) {
  const std::size_t axes = problem_.axes().size();
  std::vector<double> inside;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < coordinates.size() / axes; ++row) {
    const std::span<const double> point = coordinates.subspan(row * axes, axes);
    if (problem_.contains(point)) {
      inside.insert(inside.end(), point.begin(), point.end());
      rows.push_back(row);
    } else {
      ++outside_;
    }
  }
  if (rows.empty()) return;

  backend_->set_points(kTerm, quantities_.points(inside));
  const std::vector<double> results = backend_->residuals(kParameters, kTerm);
  for (std::size_t quantity = 0; quantity < quantity_count_; ++quantity) {
    for (std::size_t k = 0; k < rows.size(); ++k) {
      values[rows[k] * quantity_count_ + quantity] = results[quantity * rows.size() + k];
    }
  }
}

}  // namespace jetpinn::solver
