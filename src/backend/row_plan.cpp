#include "backend/row_plan.hpp"

#include <map>
#include <utility>

namespace jetpinn::backend {
namespace {

bool adds_to_operand(const ir::Operation& operation) {
  return operation.kind == math::StepKind::Dense && operation.operands.size() == 2;
}

class Planner {
 public:
  explicit Planner(const ir::Network& network)
      : network_(network),
        rows_(network.operations.size() + 1, math::kNoRow),
        adjoint_rows_(rows_) {
    rows_[0] = claim(network.inputs);
    plan_.output_row = plan_.rows;
    for (const int value : network.output_values) rows_[value] = claim(network.width_of(value));
    plan_.output_adjoint_row = plan_.rows;
    for (const int value : network.output_values) {
      adjoint_rows_[value] = claim(network.width_of(value));
    }
    for (const ir::Operation& operation : network.operations) place_value(operation);
    for (std::size_t k = plan_.steps.size(); k-- > 0;) place_adjoints(k);
  }

  RowPlan take() { return std::move(plan_); }

 private:
  int claim(int width) { return std::exchange(plan_.rows, plan_.rows + width); }

  int claim_adjoint(int width) {
    const auto found = spare_.find(width);
    return found == spare_.end() ? claim(width) : spare_.extract(found).mapped();
  }

  void place_value(const ir::Operation& operation) {
    math::Step& step = plan_.steps.emplace_back();
    step.kind = operation.kind;
    step.activation = operation.activation;
    step.width = operation.width;
    step.fan_in = operation.fan_in;
    step.weights = operation.weights;
    step.bias = operation.bias;
    step.adds = adds_to_operand(operation);
    step.plain = operation.plain;
    step.factor = operation.factor;

    int& row = rows_[plan_.steps.size()];
    const bool in_place = !math::saves_input(step.activation);
    if (step.adds) {
      step.saved_row = rows_[operation.operands[1]];
    } else {
      step.saved_row = in_place && row != math::kNoRow ? row : claim(step.width);
    }
    if (row == math::kNoRow) row = in_place ? step.saved_row : claim(step.width);
    step.row = row;
  }

  bool is_trained(int value) const {
    return value > 0 && network_.operations[value - 1].kind != math::StepKind::Embed;
  }

  void place_adjoints(std::size_t k) {
    const ir::Operation& operation = network_.operations[k];
    math::Step& step = plan_.steps[k];
    step.adjoint_row = adjoint_rows_[k + 1];
    for (math::Operand& operand : step.operands) operand = {math::kNoRow, math::kNoRow, false};
    for (std::size_t i = 0; i < (step.adds ? 1 : operation.operands.size()); ++i) {
      const int value = operation.operands[i];
      int& adjoint_row = adjoint_rows_[value];
      const bool written = adjoint_row != math::kNoRow;
      if (!written && is_trained(value)) adjoint_row = claim_adjoint(network_.width_of(value));
      step.operands[i] = {rows_[value], adjoint_row, written};
    }
    if (step.adds) {
      adjoint_rows_[operation.operands[1]] = step.adjoint_row;
    } else if (step.adjoint_row != math::kNoRow) {
      spare_.emplace(step.width, step.adjoint_row);
    }
  }

  const ir::Network& network_;
  RowPlan plan_;
  std::vector<int> rows_;          // by value
  std::vector<int> adjoint_rows_;  // likewise
  std::multimap<int, int> spare_;  // width -> first row
};

}  // namespace

RowPlan plan_rows(const ir::Network& network) { return Planner(network).take(); }

}  // namespace jetpinn::backend
