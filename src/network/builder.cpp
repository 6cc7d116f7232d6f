#include "network/builder.hpp"

#include <climits>
#include <utility>

#include "jetpinn/error.hpp"

namespace jetpinn::network {
namespace {

// Derived weights follow the parameters, whose number is not known until the end. Meanwhile they
// are numbered up from here.
constexpr int kFirstDerived = INT_MIN;

}  // namespace

void Builder::begin_network(int inputs, std::string prefix) {
  model_.networks.emplace_back().inputs = inputs;
  prefix_ = std::move(prefix);
}

void Builder::check_room(std::int64_t count) const {
  if (model_.weight_count() + count >= INT_MAX) {
    throw InputError("the network has over 2^31 parameters; lower network.width or network.depth");
  }
}

ir::Tensor& Builder::tensor(const std::string& layer, const std::string& part,
                            std::vector<std::int64_t> shape, double deviation) {
  check_room(shape.front() * (shape.size() > 1 ? shape[1] : 1));
  ir::Tensor& added = model_.tensors.emplace_back();
  added.name = "network." + std::to_string(model_.networks.size() - 1) + "." + layer + "." + part;
  added.layer = prefix_ + layer;
  added.shape = std::move(shape);
  added.first = model_.parameter_count;
  added.is_weight = part == "weight";
  added.deviation = deviation;
  model_.parameter_count += added.size();
  return added;
}

Affine Builder::affine(const std::string& layer, int width, int fan_in, Spread spread) {
  return {width, tensor(layer, "weight", {width, fan_in}, spread.weights).first,
          tensor(layer, "bias", {width}, spread.bias).first};
}

Affine Builder::readout(int fields, int copies, int fan_in, double deviation) {
  const Affine layer = affine("output", fields * copies, fan_in, {deviation, 0});
  ir::Tensor& weights = model_.tensors.end()[-2];
  weights.start = ir::Tensor::Start::Repeated;
  weights.period = fields * fan_in;
  weights.is_output = model_.tensors.back().is_output = true;
  return layer;
}

int Builder::antisymmetric(const std::string& layer, int size, double gamma, double deviation) {
  const int triangle = tensor(layer, "weight", {size * (size - 1) / 2}, deviation).first;
  std::vector<double> diagonal(static_cast<std::size_t>(size) * size);
  for (int i = 0; i < size; ++i) diagonal[i * size + i] = -gamma;
  const int matrix = constants(diagonal);
  model_.antisymmetric.push_back({size, triangle, matrix});
  return matrix;
}

int Builder::constants(const std::vector<double>& values) {
  check_room(std::ssize(values));
  const int first = kFirstDerived + static_cast<int>(model_.derived.size());
  model_.derived.insert(model_.derived.end(), values.begin(), values.end());
  return first;
}

int Builder::dense(const Affine& affine, std::vector<int> operands, math::Activation activation) {
  const int fan_in = width_of(operands.front());
  return append({.width = affine.width,
                 .operands = std::move(operands),
                 .activation = activation,
                 .fan_in = fan_in,
                 .weights = affine.weights,
                 .bias = affine.bias});
}

int Builder::embed(const Affine& affine, int plain) {
  const int value = dense(affine, {kInputs}, math::Activation::None);
  network().operations.back().kind = math::StepKind::Embed;
  network().operations.back().plain = plain;
  return value;
}

int Builder::blend(int gate, int closed, int open) {
  return append(
      {.kind = math::StepKind::Blend, .width = width_of(gate), .operands = {gate, closed, open}});
}

int Builder::add(double factor, std::vector<int> operands) {
  const int width = width_of(operands.front());
  return append({.kind = math::StepKind::Add,
                 .width = width,
                 .operands = std::move(operands),
                 .factor = factor});
}

int Builder::append(ir::Operation operation) {
  network().operations.push_back(std::move(operation));
  return static_cast<int>(network().operations.size());
}

ir::Model Builder::finish() {
  const auto settle = [&](int& index) {
    if (index < math::kNoBias) index = index - kFirstDerived + model_.parameter_count;
  };
  for (ir::Network& each : model_.networks) {
    for (ir::Operation& operation : each.operations) {
      settle(operation.weights);
      settle(operation.bias);
    }
  }
  for (math::Antisymmetric& each : model_.antisymmetric) settle(each.matrix);
  return std::move(model_);
}

}  // namespace jetpinn::network
