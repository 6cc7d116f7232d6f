#include "backend/reference/reference_backend.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "backend/reference/plain_jacobian.hpp"
#include "backend/reference/residuals.hpp"

namespace jetpinn::backend {
namespace {

using reference::Scalar;
using Vector = std::vector<double>;

/// The magnitudes of a gradient's nonzero entries, for each weight matrix that has any.
std::vector<Vector> magnitudes_by_matrix(const ir::Model& model, const Vector& gradient) {
  std::vector<Vector> matrices;
  for (const ir::Tensor& tensor : ir::weight_tensors(model)) {
    Vector magnitudes;
    for (int i = 0; i < tensor.size(); ++i) {
      const double magnitude = std::abs(gradient[tensor.first + i]);
      if (magnitude > 0) magnitudes.push_back(magnitude);
    }
    if (!magnitudes.empty()) matrices.push_back(std::move(magnitudes));
  }
  return matrices;
}

double mean(const Vector& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double mean_of_means(const std::vector<Vector>& matrices) {
  Vector means(matrices.size());
  std::transform(matrices.begin(), matrices.end(), means.begin(), mean);
  return mean(means);
}

double quantile(const std::vector<Vector>& matrices, double level) {
  Vector all;
  for (const Vector& matrix : matrices) all.insert(all.end(), matrix.begin(), matrix.end());
  std::sort(all.begin(), all.end());
  return all[static_cast<std::size_t>(level * static_cast<double>(all.size() - 1))];
}

std::vector<Scalar> constants(const Vector& values) {
  std::vector<Scalar> scalars(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) scalars[i].value = values[i];
  return scalars;
}

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(ir::Model model)
      : model_(std::move(model)),
        points_(model_.terms.size()),
        multipliers_(model_.terms.size(), 1.0) {}

  void set_points(int term, const ir::Points& points) override { points_.at(term) = points; }

  void set_multipliers(std::span<const double> multipliers) override {
    multipliers_.assign(multipliers.begin(), multipliers.end());
  }
  Vector multipliers() override { return multipliers_; }

  void reserve_vectors(int count) override {
    vectors_.resize(std::max<std::size_t>(vectors_.size(), count), Vector(model_.parameter_count));
  }
  void write(VectorId vector, std::span<const double> values) override {
    vectors_.at(vector).assign(values.begin(), values.end());
  }
  Vector read(VectorId vector) override { return vectors_.at(vector); }

  Vector dots(std::span<const VectorId> left, std::span<const VectorId> right) override {
    Vector products;
    for (const VectorId i : left) {
      const Vector& a = vectors_.at(i);
      for (const VectorId j : right) {
        products.push_back(std::inner_product(a.begin(), a.end(), vectors_.at(j).begin(), 0.0));
      }
    }
    return products;
  }

  void combine(VectorId out, std::span<const VectorId> vectors,
               std::span<const double> factors) override {
    Vector sum(model_.parameter_count);
    for (std::size_t k = 0; k < vectors.size(); ++k) add(sum, factors[k], vectors_.at(vectors[k]));
    vectors_.at(out) = sum;
  }

  Vector residuals(VectorId parameters, int term) override {
    const std::vector<Scalar> fixed =
        reference::derive_weights(model_, constants(vectors_.at(parameters)));
    const std::size_t count = points_.at(term).count;
    Vector values(count * model_.terms[term].residuals_per_point());
    for (std::size_t point = 0; point < count; ++point) {
      const std::vector<Scalar> results = residuals_at(fixed, term, 0, point);
      for (std::size_t r = 0; r < results.size(); ++r) values[r * count + point] = results[r].value;
    }
    return values;
  }

  Vector losses(VectorId parameters) override {
    Vector means(points_.size());
    for (int term = 0; term < term_count(); ++term) {
      for (const double residual : residuals(parameters, term)) {
        means[term] += residual * residual / static_cast<double>(points_[term].count);
      }
    }
    return means;
  }

  Vector gradient(VectorId parameters, VectorId out) override {
    Vector means = losses(parameters);
    vectors_.at(out) = total(term_gradients(parameters, 0));
    return means;
  }

  void term_gradient(VectorId parameters, int term, VectorId out) override {
    vectors_.at(out) = differentiate(parameters, term, 0);
  }

  void adam(const AdamSteps& steps) override {
    const math::AnnealingRule& rule = steps.annealing;
    for (std::int64_t step = steps.first; step < steps.first + steps.count; ++step) {
      const auto gradients = term_gradients(steps.parameters, step / steps.steps_per_batch);
      if (rule.every > 0 && step % rule.every == 0) anneal(rule, gradients);
      adam_step(steps, static_cast<double>(step), total(gradients));
    }
  }

  std::unique_ptr<Jacobian> make_jacobian() override {
    return reference::make_plain_jacobian([this](VectorId at) { return jacobian_rows(at); });
  }

 private:
  int term_count() const { return static_cast<int>(model_.terms.size()); }

  static void add(Vector& sum, double factor, const Vector& addend) {
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * addend[i];
  }

  std::vector<Scalar> residuals_at(const std::vector<Scalar>& weights, int term, std::int64_t batch,
                                   std::size_t point) const {
    const ir::Points& pool = points_[term];
    Vector columns(model_.terms[term].columns);
    const std::size_t first = batch % pool.batches * columns.size();
    for (std::size_t c = 0; c < columns.size(); ++c) {
      columns[c] = pool.values.at((first + c) * pool.count + point);
    }
    return reference::evaluate_residuals(model_, model_.terms[term], weights, columns);
  }

  /// Visits each point's residuals while the tape holds how they follow from the parameters.
  void trace(VectorId parameters, int term, std::int64_t batch,
             const std::function<void(std::size_t, const std::vector<Scalar>&)>& visit) {
    tape_.rewind_to(1);
    variables_.clear();
    for (const double value : vectors_.at(parameters)) variables_.push_back(tape_.variable(value));
    const std::vector<Scalar> weights = reference::derive_weights(model_, variables_);
    const std::size_t length = tape_.length();
    for (std::size_t point = 0; point < points_.at(term).count; ++point) {
      visit(point, residuals_at(weights, term, batch, point));
      tape_.rewind_to(length);
    }
  }

  Vector gradient_of(const Scalar& traced) {
    const Vector& derivatives = tape_.derivatives_of(traced);
    Vector by_parameter;
    for (const Scalar& variable : variables_) by_parameter.push_back(derivatives[variable.node]);
    return by_parameter;
  }

  Vector differentiate(VectorId parameters, int term, std::int64_t batch) {
    Vector sum(model_.parameter_count);
    trace(parameters, term, batch, [&](std::size_t, const std::vector<Scalar>& at_point) {
      Scalar squares;
      for (const Scalar& r : at_point) squares = squares + r * r;
      add(sum, model_.terms[term].weight / static_cast<double>(points_[term].count),
          gradient_of(squares));
    });
    return sum;
  }

  reference::Matrix jacobian_rows(VectorId parameters) {
    reference::Matrix rows;
    for (int term = 0; term < term_count(); ++term) {
      const std::size_t first = rows.size();
      const std::size_t count = points_[term].count;
      rows.resize(first + count * model_.terms[term].residuals_per_point());
      trace(parameters, term, 0, [&](std::size_t point, const std::vector<Scalar>& at_point) {
        for (std::size_t r = 0; r < at_point.size(); ++r) {
          rows[first + r * count + point] = gradient_of(at_point[r]);
        }
      });
    }
    return rows;
  }

  std::vector<Vector> term_gradients(VectorId parameters, std::int64_t batch) {
    std::vector<Vector> gradients(term_count());
    for (int t = 0; t < term_count(); ++t) gradients[t] = differentiate(parameters, t, batch);
    return gradients;
  }

  Vector total(const std::vector<Vector>& gradients) const {
    Vector sum(model_.parameter_count);
    for (int t = 0; t < term_count(); ++t) add(sum, multipliers_[t], gradients[t]);
    return sum;
  }

  void anneal(const math::AnnealingRule& rule, const std::vector<Vector>& gradients) {
    const std::vector<Vector> leading = magnitudes_by_matrix(model_, gradients[0]);
    if (leading.empty()) return;
    const double largest = quantile(leading, 1);
    for (int t = 1; t < term_count(); ++t) {
      Vector measured(model_.parameter_count);
      add(measured, rule.weighted ? multipliers_[t] : 1, gradients[t]);
      const std::vector<Vector> matrices = magnitudes_by_matrix(model_, measured);
      if (matrices.empty()) continue;
      const double statistic = rule.statistic == math::Statistic::Mean
                                   ? mean_of_means(matrices)
                                   : quantile(matrices, rule.quantile);
      if (std::isinf(largest) || std::isinf(statistic)) continue;
      const double target = std::clamp(largest / statistic, math::kSmallestMultiplier, rule.limit);
      multipliers_[t] = std::lerp(multipliers_[t], target, rule.alpha);
    }
  }

  /// Algorithm 1 of Kingma and Ba, as they print it.
  void adam_step(const AdamSteps& steps, double step, const Vector& g) {
    const math::LearningRate& schedule = steps.learning_rate;
    const double rate = schedule.initial * std::pow(schedule.decay, step / schedule.decay_every);
    Vector& m = vectors_.at(steps.mean);
    Vector& v = vectors_.at(steps.mean_square);
    for (std::size_t i = 0; i < g.size(); ++i) {
      m[i] = std::lerp(g[i], m[i], math::kAdamBeta1);
      v[i] = std::lerp(g[i] * g[i], v[i], math::kAdamBeta2);
      const double m_hat = m[i] / (1 - std::pow(math::kAdamBeta1, step + 1));
      const double v_hat = v[i] / (1 - std::pow(math::kAdamBeta2, step + 1));
      vectors_.at(steps.parameters)[i] -= rate * m_hat / (std::sqrt(v_hat) + math::kAdamEpsilon);
    }
  }

  ir::Model model_;
  std::vector<ir::Points> points_;
  Vector multipliers_;
  std::vector<Vector> vectors_;
  reference::Tape tape_;
  std::vector<Scalar> variables_;  // the parameters on the tape
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend(const ir::Model& model) {
  return std::make_unique<ReferenceBackend>(model);
}

}  // namespace jetpinn::backend
