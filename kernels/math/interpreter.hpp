#pragma once

#include "kernels/math/lane.hpp"
#include "kernels/math/opcode.hpp"

namespace jetpinn::math {

template <class Real>
struct ProgramView {
  const Instruction* code;
  int length;
  const Real* constants;
};

/// The arithmetic opcodes. A NaN operand gives NaN, except in tests and in the branch not taken.
template <class Lane>
JETPINN_INLINE Lane apply(Opcode opcode, const Lane& a, const Lane& b, const Lane& c) {
  const Lane zero(0);
  const Lane one(1);
  // clang-format off
  switch (opcode) {
    case Opcode::Negate: return -a;
    case Opcode::Sqrt: return sqrt(a);
    case Opcode::Exp: return exp(a);
    case Opcode::Log: return log(a);
    case Opcode::Sin: return sin(a);
    case Opcode::Cos: return cos(a);
    case Opcode::Tan: return JETPINN_LIBM(tan, a);
    case Opcode::Sinh: return JETPINN_LIBM(sinh, a);
    case Opcode::Cosh: return JETPINN_LIBM(cosh, a);
    case Opcode::Tanh: return tanh(a);
    case Opcode::Sech: return one / JETPINN_LIBM(cosh, a);
    case Opcode::Asin: return JETPINN_LIBM(asin, a);
    case Opcode::Acos: return JETPINN_LIBM(acos, a);
    case Opcode::Atan: return JETPINN_LIBM(atan, a);
    case Opcode::Erf: return JETPINN_LIBM(erf, a);
    case Opcode::Abs: return fabs(a);
    case Opcode::Sign: return select(zero < a, one, select(a < zero, -one, a));
    case Opcode::Floor: return floor(a);
    case Opcode::Not: return select(a == zero, one, zero);
    case Opcode::Add: return a + b;
    case Opcode::Subtract: return a - b;
    case Opcode::Multiply: return a * b;
    case Opcode::Divide: return a / b;
    case Opcode::Power: return pow(a, b);
    case Opcode::Atan2: return atan2(a, b);
    case Opcode::Min: return select(a <= b, a, select(b < a, b, a + b));
    case Opcode::Max: return select(b <= a, a, select(a < b, b, a + b));
    case Opcode::Less: return select(a < b, one, zero);
    case Opcode::LessEqual: return select(a <= b, one, zero);
    case Opcode::And: return select(a == zero, zero, b);
    case Opcode::Or: return select(a == zero, b, one);
    default: return select(a == zero, c, b);  // Select
  }
  // clang-format on
}

/// Runs a program on one lane. `io` has `column(a)`, `jet(a, b, c)` and `seed(a)`, which return
/// lanes, and `store_result(a, lane)` and `store_adjoint(a, b, c, lane)`.
template <class Real, class Lane, class Io>
JETPINN_INLINE void interpret(const ProgramView<Real>& program, Strided<Lane> registers, Io& io) {
  for (int at = 0; at < program.length; ++at) {
    const Instruction i = program.code[at];
    Lane& target = registers[i.target];
    // clang-format off
    switch (i.opcode) {
      case Opcode::Constant: target = Lane(program.constants[i.a]); break;
      case Opcode::Column: target = io.column(i.a); break;
      case Opcode::Jet: target = io.jet(i.a, i.b, i.c); break;
      case Opcode::Seed: target = io.seed(i.a); break;
      case Opcode::StoreResult: io.store_result(i.a, target); break;
      case Opcode::StoreAdjoint: io.store_adjoint(i.a, i.b, i.c, target); break;
      case Opcode::Gather: target = gather(program.constants + i.b, i.c, registers[i.a]); break;
      default: target = apply(i.opcode, registers[i.a], registers[i.b], registers[i.c]);
    }
    // clang-format on
  }
}

}  // namespace jetpinn::math
