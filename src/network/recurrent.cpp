#include "network/recurrent.hpp"

#include <cmath>
#include <optional>

namespace jetpinn::network {
namespace {

struct Layer {
  int input_weights = 0;
  int state_weights = 0;
  int bias = 0;
  std::optional<int> state = {};
};

Layer make_layer(Builder& builder, const Architecture& a, int index, int fan_in) {
  // Sharp units, spread over the domain, let the first layer follow thin fronts.
  constexpr double kSharpness = 7;
  const bool antisymmetric = a.kind == Kind::AntisymmetricRnn;
  // A plain recurrence turns chaotic once its gain passes 1.
  const double inner = (antisymmetric ? 2 : 0.7) / std::sqrt(a.width);
  const std::string name = "recurrent" + std::to_string(index);

  Layer layer;
  const double deviation = index == 0 ? kSharpness / std::sqrt(fan_in) : inner;
  layer.input_weights =
      builder.tensor(name + ".input", "weight", {a.width, fan_in}, deviation).first;
  ir::Tensor& bias = builder.tensor(name + ".input", "bias", {a.width}, 0);
  if (index == 0) bias.start = ir::Tensor::Start::Centred;
  layer.bias = bias.first;
  layer.state_weights =
      antisymmetric ? builder.antisymmetric(name + ".state", a.width, a.gamma, inner)
                    : builder.tensor(name + ".state", "weight", {a.width, a.width}, inner).first;
  return layer;
}

int advance(Builder& builder, const Architecture& a, const Layer& layer, int below) {
  const bool antisymmetric = a.kind == Kind::AntisymmetricRnn;
  if (!layer.state) {
    const int first =
        builder.dense({a.width, layer.input_weights, layer.bias}, {below}, a.activation);
    return antisymmetric ? builder.add(a.epsilon, {first}) : first;
  }
  const int driven = builder.dense({a.width, layer.input_weights}, {below}, math::Activation::None);
  const int next = builder.dense({a.width, layer.state_weights, layer.bias}, {*layer.state, driven},
                                 a.activation);
  return antisymmetric ? builder.add(a.epsilon, {next, *layer.state}) : next;
}

}  // namespace

void unroll_recurrent(Builder& builder, const NetworkPlan& plan, int inputs, int stages) {
  const Architecture& a = plan.architecture;
  std::vector<Layer> layers;
  layers.reserve(a.depth);
  for (int index = 0; index < a.depth; ++index) {
    layers.push_back(
        make_layer(builder, a, index, index == 0 ? builder.width_of(inputs) : a.width));
  }
  const int copies = a.readout == Readout::PerStage ? stages : 1;
  const Affine readout = builder.readout(plan.fields, copies, a.width, 0.1 / std::sqrt(a.width));

  for (int stage = 0; stage < stages; ++stage) {
    int below = inputs;
    for (Layer& layer : layers) layer.state = below = advance(builder, a, layer, below);
    const int row = stage % copies * plan.fields;
    builder.add_output(
        builder.dense({plan.fields, readout.weights + row * a.width, readout.bias + row}, {below},
                      math::Activation::None));
  }
}

}  // namespace jetpinn::network
