#pragma once

// The two figures that annealing takes from gradients; see kernels/math/annealing.hpp.

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "ir/network.hpp"
#include "kernels/math/annealing.hpp"

namespace jetpinn::backend {

template <class Real>
class GradientStatistics {
 public:
  explicit GradientStatistics(std::vector<ir::Tensor> layers) : layers_(std::move(layers)) {}

  double largest(const Real* gradient) const {
    Real most = 0;
    for (const ir::Tensor& layer : layers_) {
      for (const Real entry : matrix(layer, gradient)) most = std::max(most, std::abs(entry));
    }
    return most;
  }

  double statistic(const math::AnnealingRule& rule, const Real* gradient) {
    return rule.statistic == math::Statistic::Mean ? mean(gradient) : quantile(rule, gradient);
  }

 private:
  static std::span<const Real> matrix(const ir::Tensor& layer, const Real* gradient) {
    return {gradient + layer.first, static_cast<std::size_t>(layer.size())};
  }

  double mean(const Real* gradient) const {
    double means = 0;
    int matrices = 0;
    for (const ir::Tensor& layer : layers_) {
      double sum = 0;
      int nonzero = 0;
      for (const Real entry : matrix(layer, gradient)) {
        sum += std::abs(entry);
        nonzero += entry != 0;
      }
      if (nonzero == 0) continue;
      means += sum / nonzero;
      ++matrices;
    }
    return matrices == 0 ? 0 : means / matrices;
  }

  double quantile(const math::AnnealingRule& rule, const Real* gradient) {
    magnitudes_.clear();
    for (const ir::Tensor& layer : layers_) {
      for (const Real entry : matrix(layer, gradient)) {
        if (std::abs(entry) > 0) magnitudes_.push_back(std::abs(entry));  // NaN has no rank
      }
    }
    if (magnitudes_.empty()) return 0;
    const auto nth =
        magnitudes_.begin() + math::quantile_rank(rule, static_cast<int>(magnitudes_.size()));
    std::nth_element(magnitudes_.begin(), nth, magnitudes_.end());
    return *nth;
  }

  std::vector<ir::Tensor> layers_;
  std::vector<Real> magnitudes_;
};

}  // namespace jetpinn::backend
