#include "expr/binding.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "expr/derivative.hpp"
#include "expr/sites.hpp"
#include "expr/stage_weights.hpp"

namespace jetpinn::expr {
namespace {

/// A linear operation on live + fixed, as live + fixed again. Sums gather their fixed terms, so
/// a shift then cancels in double, as in k*T - k*300, and leaves the small part all its digits.
std::optional<Id> distributed(Graph& graph, const Node& node) {
  if (!node.live || node.arity() == 0) return std::nullopt;
  auto [a, b, c] = node.arguments;
  if (node.is(Opcode::Select) && !graph[a].live) {
    const auto [live_b, fixed_b] = graph.live_and_fixed(b);
    const auto [live_c, fixed_c] = graph.live_and_fixed(c);
    const Id live = graph.select(a, live_b, live_c);
    return graph.add(live, graph.select(a, fixed_b, fixed_c));
  }
  if (node.is(Opcode::Multiply) && graph[b].live) std::swap(a, b);
  const bool scales =
      node.is(Opcode::Negate) || node.is(Opcode::Multiply) || node.is(Opcode::Divide);
  if (!scales || graph[b].live) return std::nullopt;
  const auto [live, fixed] = graph.live_and_fixed(a);
  const Id scaled = graph.apply(node.opcode, live, b);
  return graph.add(scaled, graph.apply(node.opcode, fixed, b));
}

/// A physical derivative is `factor` times `form` of the outputs, `time_order` times along t.
struct Chained {
  Form form = {{Partial(), 1}};
  Id factor = kOne;
  int time_order = 0;
};

class Binder {
 public:
  Binder(Graph& graph, const Frame& frame) : graph_(graph), frame_(frame), inputs_(frame.networks) {
    if (frame.time != Time::Continuous) {
      for (std::vector<int>& axes : inputs_) std::erase(axes, frame.time_axis);
    }
    inputs_.emplace_back();  // of the unknowns
    if (frame.time == Time::Interpolated)
      weights_.emplace(graph, frame.time_axis, frame.stage_times);
  }

  Binding run(const std::vector<Id>& results) && {
    for (const SiteUse& use : sites_of(graph_, results)) guards_[use.site] = use.when;
    const bool shifts = std::any_of(frame_.fields.begin(), frame_.fields.end(),
                                    [](const FieldMap& map) { return map.shift != 0; });
    std::vector<Id> bound = graph_.rewrite(results, [&](const Node& node) -> std::optional<Id> {
      if (node.kind == Node::Kind::Field) return field(node);
      if (node.kind == Node::Kind::Unknown) return unknown(node.arguments[0]);
      return shifts ? distributed(graph_, node) : std::nullopt;
    });
    if (frame_.time == Time::Staged)
      bound = moved(graph_, bound, {{frame_.time_axis, graph_.stage_time()}});
    if (readings_.empty()) evaluation(0, {});
    return {std::move(bound), std::move(readings_)};
  }

 private:
  Id unknown(int index) {
    const int network = static_cast<int>(frame_.networks.size());
    return frame_.unknowns.at(index).of(graph_,
                                        graph_.output(evaluation(network, {}), Partial(), index));
  }

  Id field(const Node& node) {
    const FieldMap& map = frame_.fields.at(node.field());
    const Site site = graph_.site(node.site());
    const Chained chained = chain(node.partial(), inputs_[map.network], site);
    if (frame_.time == Time::Staged) refuse_other_times(site, chained);
    const int index = evaluation(map.network, site);
    const auto read = [&](int output) {
      Id sum = kZero;
      for (const auto& [partial, weight] : chained.form) {
        sum = graph_.add(sum, graph_.scale(weight, graph_.output(index, partial, output)));
      }
      return sum;
    };
    Id value = kZero;
    if (weights_ && graph_.field_has_axis(node.field(), frame_.time_axis)) {
      const auto is_sibling = [&](const FieldMap& other) { return other.network == map.network; };
      const auto stride =
          static_cast<int>(std::count_if(frame_.fields.begin(), frame_.fields.end(), is_sibling));
      int output = map.output;
      for (const Id weight : weights_->at(graph_, site, chained.time_order)) {
        value = graph_.add(value, graph_.multiply(weight, read(output)));
        output += stride;
      }
      check_node_count(graph_.size());
    } else {
      value = read(map.output);
    }
    value = graph_.multiply(graph_.scale(map.scale, chained.factor), value);
    return node.partial().order() == 0 ? graph_.add(value, graph_.constant(map.shift)) : value;
  }

  // With D the derivative by log p, pⁿ ∂ⁿ/∂pⁿ = D (D - 1) ... (D - n + 1).
  Chained chain(Partial partial, const std::vector<int>& inputs, const Site& site) {
    Chained chained;
    for (int i = 0, repeats = 0; i < partial.order(); ++i) {
      const int axis = partial.axis(i);
      repeats = i > 0 && partial.axis(i - 1) == axis ? repeats + 1 : 0;
      if (frame_.time != Time::Continuous && axis == frame_.time_axis) {
        ++chained.time_order;
        continue;
      }
      const auto input =
          static_cast<int>(std::find(inputs.begin(), inputs.end(), axis) - inputs.begin());
      const bool log = frame_.axes[axis].log;
      for (const auto& [term, weight] : std::exchange(chained.form, {})) {
        chained.form[term.along(input)] += weight;
        if (log && repeats > 0) chained.form[term] -= repeats * weight;
      }
      if (log) chained.factor = graph_.divide(chained.factor, guarded(site, axis));
    }
    return chained;
  }

  void refuse_other_times(const Site& site, const Chained& chained) {
    if (chained.time_order > 0)
      throw LimitError("in discrete time this cannot use a time derivative");
    for (const auto& [axis, coordinate] : site) {
      if (axis == frame_.time_axis || depends_on_time(coordinate)) {
        throw LimitError(
            "in discrete time, at and integral cannot read a field at another time, or at a place "
            "that moves with time");
      }
    }
  }

  bool depends_on_time(Id id) {
    const std::vector<Id> nodes = graph_.postorder({id});
    return std::count(nodes.begin(), nodes.end(), graph_.coordinate(frame_.time_axis)) > 0;
  }

  /// A site's coordinate. In a branch that is not taken it may be NaN, which the network's reverse
  /// pass would spread; there the axis's low end stands in.
  Id guarded(const Site& site, int axis) {
    if (!site.contains(axis)) return graph_.coordinate(axis);
    Id when = guards_.at(site);
    if (frame_.time == Time::Staged) {  // all stages share their sites
      if (depends_on_time(when) || uses(graph_, {when}, Node::Kind::Stage)) when = kOne;
    }
    return graph_.select(when, site.at(axis), graph_.constant(frame_.axes[axis].low));
  }

  int evaluation(int network, const Site& site) {
    const auto [entry, is_new] =
        numbers_.try_emplace({network, site}, static_cast<int>(readings_.size()));
    if (!is_new) return entry->second;
    Reading& reading = readings_.emplace_back(Reading{network, {}, {}});
    for (const int axis : inputs_[network]) {
      reading.inputs.push_back(frame_.axes[axis].scaled(graph_, guarded(site, axis)));
      reading.half_lengths.push_back(frame_.axes[axis].half_length());
    }
    return entry->second;
  }

  Graph& graph_;
  const Frame& frame_;
  std::vector<std::vector<int>> inputs_;  // by network
  std::optional<StageWeights> weights_;
  std::map<Site, Id> guards_;
  std::map<std::pair<int, Site>, int> numbers_;
  std::vector<Reading> readings_;
};

}  // namespace

Binding bind_to_networks(Graph& graph, const std::vector<Id>& results, const Frame& frame) {
  return Binder(graph, frame).run(results);
}

}  // namespace jetpinn::expr
