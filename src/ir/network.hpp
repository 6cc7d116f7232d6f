#pragma once

#include <string>
#include <vector>

#include "kernels/math/term_view.hpp"

namespace jetpinn::ir {

/// Operands name values: 0 is the network's inputs, and k + 1 is the result of operation k.
struct Operation {
  math::StepKind kind = math::StepKind::Dense;
  int width = 0;
  std::vector<int> operands;

  // Dense layers only.
  std::string name;
  math::Activation activation = math::Activation::None;
  int fan_in = 0;
  int weights = 0;  // where W, row-major [width][fan_in], starts in the parameter vector
  int bias = 0;
  double weight_deviation = 0;  // of the normal distributions that they start from
  double bias_deviation = 0;
};

/// The last operation gives the outputs.
struct Network {
  int inputs = 0;
  std::vector<Operation> operations;

  int outputs() const { return operations.back().width; }
};

}  // namespace jetpinn::ir
