#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace jetpinn::geometry {

/// Divides [0, 1] among items in proportion to their positive weights.
class Shares {
 public:
  struct Spot {
    std::size_t item;
    double within;  // from 0 to 1
  };

  Shares() = default;
  explicit Shares(const std::vector<double>& weights)
      : total_(std::accumulate(weights.begin(), weights.end(), 0.0)) {
    double sum = 0;
    for (const double weight : weights) {
      starts_.push_back(sum / total_);
      stretches_.push_back(total_ / weight);
      sum += weight;
    }
    const std::size_t slots = kSlotsPerItem * weights.size();
    for (std::size_t slot = 0, item = 0; slot <= slots; ++slot) {
      item = scan(item, static_cast<double>(slot) / static_cast<double>(slots));
      guide_.push_back(item);
    }
  }

  double total() const { return total_; }
  double start(std::size_t item) const { return item < starts_.size() ? starts_[item] : 1; }
  double within(std::size_t item, double u) const {
    return std::clamp((u - starts_[item]) * stretches_[item], 0.0, 1.0);
  }

  /// In constant time, on average.
  Spot locate(double u) const {
    const auto slot = static_cast<int>(u * static_cast<int>(guide_.size() - 1));
    const std::size_t item = scan(guide_[slot], u);
    return {item, within(item, u)};
  }

 private:
  static constexpr std::size_t kSlotsPerItem = 4;

  std::size_t scan(std::size_t item, double u) const {
    while (item + 1 < starts_.size() && starts_[item + 1] <= u) ++item;
    return item;
  }

  double total_ = 0;
  std::vector<double> starts_;
  std::vector<double> stretches_;
  std::vector<std::size_t> guide_;  // the item at evenly spaced values
};

}  // namespace jetpinn::geometry
