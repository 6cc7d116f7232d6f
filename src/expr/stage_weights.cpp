#include "expr/stage_weights.hpp"

#include <cstddef>
#include <numbers>
#include <numeric>

#include "expr/sites.hpp"

namespace jetpinn::expr {
namespace {

/// An order of 0..count - 1 in which every run is spread over the whole, so that products taken in
/// it neither overflow nor underflow.
std::vector<std::size_t> scattered(std::size_t count) {
  auto stride = static_cast<std::size_t>(static_cast<double>(count) / std::numbers::phi);
  while (std::gcd(stride, count) != 1) ++stride;
  std::vector<std::size_t> order(count);
  for (std::size_t i = 0; i < count; ++i) order[i] = i * stride % count;
  return order;
}

}  // namespace

StageWeights::StageWeights(Graph& graph, int time_axis, const std::vector<double>& times)
    : time_axis_(time_axis) {
  const double stretch = 4 / (times.back() - times.front());  // keeps whole products near 1
  const std::vector<std::size_t> order = scattered(times.size());
  const auto factor = [&](std::size_t m) {
    return graph.scale(stretch,
                       graph.subtract(graph.coordinate(time_axis), graph.constant(times[m])));
  };
  std::vector<Id> weights(times.size());
  Id before = kOne;
  for (const std::size_t s : order) {
    weights[s] = before;
    before = graph.multiply(before, factor(s));
  }
  Id after = kOne;
  for (auto s = order.rbegin(); s != order.rend(); ++s) {
    double at_own_time = 1;
    for (const std::size_t m : order) {
      if (m != *s) at_own_time *= stretch * (times[*s] - times[m]);
    }
    weights[*s] = graph.scale(1 / at_own_time, graph.multiply(weights[*s], after));
    after = graph.multiply(after, factor(*s));
  }
  by_order_.push_back(std::move(weights));
}

std::vector<Id> StageWeights::at(Graph& graph, const Site& site, int order) {
  while (std::ssize(by_order_) <= order) {
    std::vector<Id> slopes = by_order_.back();
    for (Id& slope : slopes) slope = differentiator_.along(graph, slope, time_axis_).id;
    by_order_.push_back(std::move(slopes));
  }
  return site.contains(time_axis_) ? moved(graph, by_order_[order], site) : by_order_[order];
}

}  // namespace jetpinn::expr
