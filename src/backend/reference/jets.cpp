#include "backend/reference/jets.hpp"

#include <utility>

#include "backend/reference/dual.hpp"

namespace jetpinn::backend::reference {
namespace {

template <class Number>
Number activate(math::Activation activation, const Number& x) {
  switch (activation) {
    case math::Activation::Tanh:
      return tanh(x);
    case math::Activation::Sin:
      return sin(x);
    case math::Activation::Silu:
      return x * logistic(x);
    case math::Activation::None:
      break;
  }
  return x;
}

template <class Number>
using Values = std::vector<std::vector<Number>>;  // [value][neuron]

template <class Number>
Number affine(const ir::Operation& operation, int index, std::span<const Scalar> weights,
              const std::vector<Number>& input) {
  const int row = operation.weights + index * operation.fan_in;
  Number sum{};
  for (int j = 0; j < operation.fan_in; ++j) sum = sum + weights[row + j] * input[j];
  return operation.bias == math::kNoBias ? sum : weights[operation.bias + index] + sum;
}

template <class Number>
Number neuron(const ir::Operation& operation, int index, std::span<const Scalar> weights,
              const Values<Number>& values) {
  const std::vector<int>& operands = operation.operands;
  const auto operand = [&](int k) { return values[operands[k]][index]; };
  const auto plus_second = [&](const Number& x) {
    return operands.size() > 1 ? x + operand(1) : x;
  };
  if (operation.kind == math::StepKind::Blend) {
    return one_minus(operand(0)) * operand(1) + operand(0) * operand(2);
  }
  if (operation.kind == math::StepKind::Add) {
    return plus_second(Scalar{operation.factor} * operand(0));
  }
  const Number sum = affine(operation, index, weights, values[operands[0]]);
  if (operation.kind == math::StepKind::Embed) return index < operation.plain ? sum : sin(sum);
  return activate(operation.activation, plus_second(sum));
}

/// A network with its weights, at one point.
class Site {
 public:
  Site(const ir::Network& network, std::span<const Scalar> weights, std::span<const double> inputs)
      : network_(network), weights_(weights), inputs_(inputs) {}

  /// The outputs' derivatives along `vector`, as [order from 0][output].
  template <int Depth = math::kMaxOrder>
  Jets along(std::span<const double> vector, int order) const {
    if constexpr (Depth > 0) {
      if (order < Depth) return along<Depth - 1>(vector, order);
    }
    std::vector<decltype(line<Depth>(0, 0))> start(network_.inputs);
    for (int i = 0; i < network_.inputs; ++i) start[i] = line<Depth>(inputs_[i], vector[i]);
    Jets derivatives(Depth + 1);
    for (const auto& output : forward(std::move(start))) {
      for (int k = 0; k <= Depth; ++k) derivatives[k].push_back(derivative(output, k));
    }
    return derivatives;
  }

 private:
  template <class Number>
  std::vector<Number> forward(std::vector<Number> start) const {
    Values<Number> values;
    values.push_back(std::move(start));
    for (const ir::Operation& operation : network_.operations) {
      std::vector<Number> result(operation.width);
      for (int i = 0; i < operation.width; ++i) {
        result[i] = neuron(operation, i, weights_, values);
      }
      values.push_back(std::move(result));
    }
    std::vector<Number> outputs;
    for (const int value : network_.output_values) {
      outputs.insert(outputs.end(), values[value].begin(), values[value].end());
    }
    return outputs;
  }

  const ir::Network& network_;
  std::span<const Scalar> weights_;
  std::span<const double> inputs_;
};

std::vector<Scalar> sum_component(const Site& site, const ir::JetLayout& layout) {
  std::vector<Scalar> sum = site.along(layout.sum_drift, 1)[1];
  for (std::size_t i = 0; i < layout.sum_weights.size(); ++i) {
    const std::vector<Scalar> second = site.along(layout.directions[i].vector, 2)[2];
    for (std::size_t output = 0; output < sum.size(); ++output) {
      sum[output] = sum[output] + Scalar{layout.sum_weights[i]} * second[output];
    }
  }
  return sum;
}

}  // namespace

Jets evaluate_jets(const ir::Network& network, const ir::JetLayout& layout,
                   std::span<const Scalar> weights, std::span<const double> inputs) {
  const Site site(network, weights, inputs);
  Jets jets = site.along(std::vector<double>(network.inputs), 0);
  for (const ir::Direction& direction : layout.directions) {
    const Jets derivatives = site.along(direction.vector, direction.order);
    jets.insert(jets.end(), derivatives.begin() + 1, derivatives.end());
  }
  if (layout.has_sum()) jets.push_back(sum_component(site, layout));
  return jets;
}

}  // namespace jetpinn::backend::reference
