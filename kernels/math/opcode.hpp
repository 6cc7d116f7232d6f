#pragma once

// Register code for expressions. A test is a number: 1 for true and 0 for false.

namespace jetpinn::math {

// clang-format off
enum class Opcode : int {
  // target = ...
  Constant,  // constants[a]
  Column,    // the point's column a
  Jet,       // component c of output b of evaluation a
  Seed,      // the adjoint of result a
  // ... = target
  StoreResult,   // result a
  StoreAdjoint,  // the adjoint of component c of output b of evaluation a
  // target = constants[b + i], where i is register a rounded down and clamped to [0, c)
  Gather,
  // target = f(register a)
  Negate, Sqrt, Exp, Log, Sin, Cos, Tan, Sinh, Cosh, Tanh, Sech, Asin, Acos, Atan, Erf, Abs, Sign,
  Floor, Not,
  // target = f(register a, register b)
  Add, Subtract, Multiply, Divide, Power, Atan2, Min, Max, Less, LessEqual, And, Or,
  // target = register a ? register b : register c
  Select,
};
// clang-format on

/// Operands that the opcode does not use are 0.
struct Instruction {
  Opcode opcode;
  int target;
  int a;
  int b;
  int c;
};

}  // namespace jetpinn::math
