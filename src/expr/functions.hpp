#pragma once

// The built-in functions, and the derivative of each operation.

#include <string>
#include <string_view>
#include <vector>

#include "expr/graph.hpp"

namespace jetpinn::expr {

struct Function {
  enum class Kind { Unary, Binary, Fold, Where, Diff, Laplace, Dn, Normal, At, Integral, Inside };

  std::string_view name;
  Kind kind;
  Opcode opcode = Opcode::Constant;
};

/// Null if there is none.
const Function* find_function(std::string_view name);
std::vector<std::string> function_names();

/// factor · ∂y/∂(that operand), where `y` is any operation but a step or a choice.
Id chain(Graph& graph, Id y, int operand, Id factor);

}  // namespace jetpinn::expr
