#pragma once

#include <vector>

#include "kernels/math/opcode.hpp"

namespace jetpinn::ir {

struct Program {
  std::vector<math::Instruction> code;
  std::vector<double> constants;
  int registers = 0;
};

}  // namespace jetpinn::ir
