#pragma once

// The words that have a built-in meaning.

#include <string>
#include <string_view>
#include <vector>

#include "kernels/math/opcode.hpp"

namespace jetpinn::expr {

struct Function {
  enum class Kind { Unary, Binary, Fold, Where, Diff, Laplace, Dn, Normal, At, Integral, Inside };

  std::string_view name;
  Kind kind;
  math::Opcode opcode = math::Opcode::Constant;
};

/// Null if there is none.
const Function* find_function(std::string_view name);
std::vector<std::string> function_names();

bool is_logic_word(std::string_view word);
bool is_place_word(std::string_view word);
bool is_reserved(std::string_view word);

}  // namespace jetpinn::expr
