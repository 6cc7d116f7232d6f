#pragma once

// Turns terms into the structs that kernels read. `keep(std::vector<T>)` copies an array to where
// the kernels run, keeps it alive, and returns a `const T*` to it.

#include <algorithm>
#include <vector>

#include "backend/row_plan.hpp"
#include "ir/model.hpp"

namespace jetpinn::backend {

template <class Real>
std::vector<Real> rounded(const std::vector<double>& values) {
  return {values.begin(), values.end()};
}

/// The jets of the inputs themselves, as [input][component]: linear, so only first derivatives.
inline std::vector<double> input_jets(const ir::JetLayout& layout, int inputs) {
  std::vector<double> jets;
  for (int input = 0; input < inputs; ++input) {
    jets.push_back(0);
    for (const ir::Direction& direction : layout.directions) {
      jets.push_back(direction.vector[input]);
      jets.insert(jets.end(), direction.order - 1, 0.0);
    }
    if (layout.has_sum()) jets.push_back(layout.sum_drift[input]);
  }
  return jets;
}

template <class Real, class Keep>
std::vector<math::EvaluationView<Real>> evaluation_views(const ir::Model& model,
                                                         const ir::Term& term, Keep& keep) {
  std::vector<math::EvaluationView<Real>> views;
  for (const ir::Evaluation& evaluation : term.evaluations) {
    const ir::Network& network = model.networks[evaluation.network];
    const ir::JetLayout& layout = evaluation.layout;
    const RowPlan plan = plan_rows(network);
    math::EvaluationView<Real>& view = views.emplace_back();
    view.steps = keep(plan.steps);
    view.step_count = static_cast<int>(plan.steps.size());
    view.rows = plan.rows;
    view.inputs = network.inputs;
    view.outputs = network.outputs();
    view.stage_outputs = view.outputs / term.stages;
    view.output_row = plan.output_row;
    view.output_adjoint_row = plan.output_adjoint_row;
    view.first_column = evaluation.first_column;
    view.input_jets = keep(rounded<Real>(input_jets(layout, network.inputs)));
    view.shape.components = layout.components();
    for (const ir::Direction& direction : layout.directions) {
      ++view.shape.directions[direction.order - 1];
    }
    view.shape.has_sum = layout.has_sum();
    view.shape.sum_weights = keep(rounded<Real>(layout.sum_weights));
  }
  return views;
}

template <class Real, class Keep>
math::TermView<Real> term_view(const ir::Term& term,
                               const std::vector<math::EvaluationView<Real>>& evaluations,
                               Keep& keep) {
  const auto program_view = [&](const ir::Program& program) {
    return math::ProgramView<Real>{keep(program.code), static_cast<int>(program.code.size()),
                                   keep(rounded<Real>(program.constants))};
  };
  return {keep(evaluations),
          static_cast<int>(evaluations.size()),
          program_view(term.residual),
          program_view(term.adjoint),
          std::max(term.residual.registers, term.adjoint.registers),
          term.columns,
          term.results,
          term.stages,
          term.stage_columns,
          term.mixing.empty() ? nullptr : keep(rounded<Real>(term.mixing))};
}

}  // namespace jetpinn::backend
