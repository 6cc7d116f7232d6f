#pragma once

#include "ir/model.hpp"

namespace jetpinn::network {

enum class Kind { Mlp, Gated };

struct Architecture {
  Kind kind = Kind::Mlp;
  int width = 16;
  int depth = 8;
  math::Activation activation = math::Activation::Tanh;
};

/// Appends a network, and its parameters, to the model. Returns its index.
int add_network(ir::Model& model, const Architecture& architecture, int inputs, int outputs);

}  // namespace jetpinn::network
