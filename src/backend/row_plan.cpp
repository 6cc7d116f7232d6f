#include "backend/row_plan.hpp"

#include <map>
#include <utility>

namespace jetpinn::backend {

RowPlan plan_rows(const ir::Network& network) {
  RowPlan plan;
  const auto claim = [&](int width) { return std::exchange(plan.rows, plan.rows + width); };

  std::vector<int> value_rows = {claim(network.inputs)};
  for (const ir::Operation& operation : network.operations) {
    math::Step& step = plan.steps.emplace_back();
    step.kind = operation.kind;
    step.activation = operation.activation;
    step.width = operation.width;
    step.fan_in = operation.fan_in;
    step.weights = operation.weights;
    step.bias = operation.bias;
    step.saved_row = claim(step.width);
    step.row = math::saves_input(step.activation) ? claim(step.width) : step.saved_row;
    step.adjoint_row = math::kNoRow;
    value_rows.push_back(step.row);
  }

  std::multimap<int, int> spare;  // width -> first row
  const auto claim_adjoint = [&](int width) {
    const auto found = spare.find(width);
    return found == spare.end() ? claim(width) : spare.extract(found).mapped();
  };
  plan.steps.back().adjoint_row = claim_adjoint(network.outputs());
  for (std::size_t k = plan.steps.size(); k-- > 0;) {
    math::Step& step = plan.steps[k];
    math::Operand* operand = step.operands;
    for (const int value : network.operations[k].operands) {
      *operand = {value_rows[value], math::kNoRow, false};
      if (value > 0) {
        math::Step& source = plan.steps[value - 1];
        operand->accumulate = source.adjoint_row != math::kNoRow;
        if (!operand->accumulate) source.adjoint_row = claim_adjoint(source.width);
        operand->adjoint_row = source.adjoint_row;
      }
      ++operand;
    }
    spare.emplace(step.width, step.adjoint_row);
  }
  return plan;
}

}  // namespace jetpinn::backend
