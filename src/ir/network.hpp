#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/math/term_view.hpp"

namespace jetpinn::ir {

/// Operands name values: 0 is the network's inputs, and k + 1 is the result of operation k.
///
/// A dense layer may have a second operand, which joins its affine result. That is a dense layer
/// without bias or activation, which nothing else reads.
struct Operation {
  math::StepKind kind = math::StepKind::Dense;
  int width = 0;
  std::vector<int> operands;

  // Dense layers and embeddings.
  math::Activation activation = math::Activation::None;
  int fan_in = 0;
  int weights = 0;  // where W, row-major [width][fan_in], starts among the model's weights
  int bias = math::kNoBias;
  int plain = 0;  // the embedding's neurons before its sines

  double factor = 1;  // of an addition's first operand
};

struct Network {
  int inputs = 0;
  std::vector<Operation> operations;
  /// The values that, one after another, are the outputs. No operation reads them.
  std::vector<int> output_values;

  int width_of(int value) const { return value == 0 ? inputs : operations[value - 1].width; }

  int outputs() const {
    int count = 0;
    for (const int value : output_values) count += width_of(value);
    return count;
  }
};

/// A named run of parameters, and how it starts.
struct Tensor {
  enum class Start {
    Normal,
    Centred,   // a bias that puts each neuron's zero at a random input, given the tensor before it
    Repeated,  // normal for the first `period` entries, which the others copy
  };

  std::string name;   // as in model files, such as "network.0.hidden1.weight"
  std::string layer;  // as users see it, such as "hidden1"
  std::vector<std::int64_t> shape;
  int first = 0;
  bool is_weight = false;
  bool is_output = false;  // of the layer that gives fields
  Start start = Start::Normal;
  double deviation = 0;
  int period = 0;

  int size() const { return static_cast<int>(shape.front() * (shape.size() > 1 ? shape[1] : 1)); }
};

}  // namespace jetpinn::ir
