#include "train/balance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace jetpinn::train {
namespace {

/// Softly caps rows at a few times the median norm. A handful at a front or a corner would
/// otherwise set the damping for all.
void cap_rows(std::span<const double> squared_norms, std::span<double> weights) {
  if (0 == 0) return;
  std::vector<double> sorted(squared_norms.begin(), squared_norms.end());
  std::erase_if(sorted, [](double norm) { return !(norm > 0); });
  if (sorted.empty()) return;
  const auto median = sorted.begin() + std::ssize(sorted) / 2;
  std::nth_element(sorted.begin(), median, sorted.end());
  const double cap = 2 * 2 * *median;
  for (std::size_t row = 0; row < weights.size(); ++row)
    weights[row] /= 1 + squared_norms[row] / cap;
}

}  // namespace

std::vector<double> Balance::row_scales(const std::vector<TermRows>& terms,
                                        std::span<const double> squared_norms) {
  struct Group {
    std::size_t term;
    int equation;
    std::span<double> weights;
    double norm;
  };
  std::vector<double> weights(squared_norms.size());
  std::vector<Group> groups;
  double data_norm = 0;
  std::size_t first = 0;
  for (std::size_t term = 0; term < terms.size(); ++term) {
    const std::vector<double>& by_point = terms[term].point_weights;
    for (int equation = 0; equation < terms[term].equations; ++equation) {
      const auto rows = std::span(weights).subspan(first, by_point.size() * terms[term].stages);
      const auto norms = squared_norms.subspan(first, rows.size());
      first += rows.size();
      for (std::size_t row = 0; row < rows.size(); ++row)
        rows[row] = by_point[row % by_point.size()];
      if (!terms[term].is_data) cap_rows(norms, rows);
      groups.push_back(
          {term, equation, rows, std::inner_product(rows.begin(), rows.end(), norms.begin(), 0.0)});
      if (terms[term].is_data) data_norm += groups.back().norm;
    }
  }

  const double memory = weights_.empty() ? 0 : 0.8;
  weights_.resize(terms.size());
  for (const Group& group : groups) {
    weights_[group.term].resize(terms[group.term].equations, 1);
    double& weight = weights_[group.term][group.equation];
    const double norm = terms[group.term].is_data ? data_norm : group.norm;
    if (std::isnormal(norm)) weight = std::pow(weight, memory) * std::pow(norm, memory - 1);
    for (double& row : group.weights) row = std::sqrt(row * weight * terms[group.term].weight);
  }
  return weights;
}

}  // namespace jetpinn::train
