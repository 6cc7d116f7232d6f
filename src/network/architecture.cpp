#include "network/architecture.hpp"

#include <climits>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "jetpinn/error.hpp"

namespace jetpinn::network {
namespace {

constexpr int kInputs = 0;

/// The standard deviations of a layer's first weights and biases.
struct Spread {
  double weights = 0;
  double bias = 0;
};

double glorot(int fan_in, int width) { return std::sqrt(2.0 / (fan_in + width)); }

/// Each method appends an operation and returns the value that it produces.
class Builder {
 public:
  Builder(ir::Network& network, int& parameter_count)
      : network_(network), parameter_count_(parameter_count) {}

  int dense(std::string name, int operand, int width, math::Activation activation,
            std::optional<Spread> spread = {}) {
    ir::Operation layer;
    layer.name = std::move(name);
    layer.width = width;
    layer.operands = {operand};
    layer.activation = activation;
    layer.fan_in = width_of(operand);
    layer.weights = claim(std::int64_t{width} * layer.fan_in);
    layer.bias = claim(width);
    layer.weight_deviation = spread ? spread->weights : glorot(layer.fan_in, width);
    layer.bias_deviation = spread ? spread->bias : 0;
    return append(std::move(layer));
  }

  int blend(int gate, int closed, int open) {
    ir::Operation mix;
    mix.kind = math::StepKind::Blend;
    mix.width = width_of(gate);
    mix.operands = {gate, closed, open};
    return append(std::move(mix));
  }

 private:
  int width_of(int value) const {
    return value == kInputs ? network_.inputs : network_.operations[value - 1].width;
  }

  int claim(std::int64_t count) {
    if (parameter_count_ + count > INT_MAX) {
      throw InputError(
          "the network has over 2^31 parameters; lower network.width or network.depth");
    }
    return std::exchange(parameter_count_, parameter_count_ + static_cast<int>(count));
  }

  int append(ir::Operation operation) {
    network_.operations.push_back(std::move(operation));
    return static_cast<int>(network_.operations.size());
  }

  ir::Network& network_;
  int& parameter_count_;
};

int mlp(Builder& builder, const Architecture& a) {
  int hidden = kInputs;
  for (int layer = 0; layer < a.depth; ++layer) {
    hidden = builder.dense("hidden" + std::to_string(layer), hidden, a.width, a.activation);
  }
  return hidden;
}

int gated(Builder& builder, const Architecture& a, int inputs) {
  // Under Glorot's rule the layers that read the inputs would start nearly linear, and all through
  // the origin. These bend across the domain, while the gates start gentle.
  const Spread bent{1 / std::sqrt(inputs), 0.5};
  const Spread gentle{glorot(a.width, a.width) / 2, 0};
  const int u = builder.dense("encoder_u", kInputs, a.width, a.activation, bent);
  const int v = builder.dense("encoder_v", kInputs, a.width, a.activation, bent);
  int hidden = builder.dense("hidden0", kInputs, a.width, a.activation, bent);
  for (int layer = 0; layer < a.depth; ++layer) {
    const int gate =
        builder.dense("gate" + std::to_string(layer), hidden, a.width, a.activation, gentle);
    hidden = builder.blend(gate, u, v);
  }
  return hidden;
}

}  // namespace

int add_network(ir::Model& model, const Architecture& architecture, int inputs, int outputs) {
  ir::Network& network = model.networks.emplace_back();
  network.inputs = inputs;
  Builder builder(network, model.parameter_count);
  const int hidden = architecture.kind == Kind::Gated ? gated(builder, architecture, inputs)
                                                      : mlp(builder, architecture);
  builder.dense("output", hidden, outputs, math::Activation::None);
  return static_cast<int>(model.networks.size()) - 1;
}

}  // namespace jetpinn::network
