#include "ir/model.hpp"

namespace jetpinn::ir {

std::vector<Operation> dense_layers(const Model& model) {
  std::vector<Operation> layers;
  for (const Network& network : model.networks) {
    for (const Operation& operation : network.operations) {
      if (operation.kind == math::StepKind::Dense) layers.push_back(operation);
    }
  }
  return layers;
}

std::vector<Tensor> weight_tensors(const Model& model) {
  std::vector<Tensor> weights = model.tensors;
  std::erase_if(weights, [](const Tensor& tensor) { return !tensor.is_weight; });
  return weights;
}

double cost_per_point(const Model& model, const Term& term) {
  // What a jet rule costs for each component, and an interpreted instruction, in multiply-adds.
  constexpr double kRuleCost = 6;
  constexpr double kInstructionCost = 8;
  double cost = kInstructionCost * static_cast<double>(term.residual.code.size()) * term.stages +
                static_cast<double>(term.mixing.size()) * term.equations();
  for (const Evaluation& evaluation : term.evaluations) {
    for (const Operation& operation : model.networks[evaluation.network].operations) {
      cost += (operation.fan_in + kRuleCost) * operation.width * evaluation.layout.components();
    }
  }
  return cost;
}

}  // namespace jetpinn::ir
