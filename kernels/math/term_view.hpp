#pragma once

// What a kernel needs to know about a term, as plain structs that point into host or device memory.
//
// Each evaluation of a network works in a table of *rows*. A row holds one neuron's jet for every
// point of a tile, as [component][point], so a dense layer is one matrix product in which the
// components are just more columns. The network's inputs are the first rows.

#include "kernels/math/activation.hpp"
#include "kernels/math/interpreter.hpp"

namespace jetpinn::math {

enum class StepKind : int {
  Dense,  // activation(W operands[0] + bias); the bias joins the value alone
  Blend,  // (1 - z) u + z v, of the operands z, u and v
  Add,    // factor · operands[0] + operands[1], or the first part alone
  Embed,  // W operands[0] + bias, and its sine from neuron `plain` on; nothing here is trained
};

inline constexpr int kNoRow = -1;
inline constexpr int kNoBias = -1;

struct Operand {
  int row;          // kNoRow if the step has no such operand
  int adjoint_row;  // kNoRow for inputs and embeddings; never overlaps the step's own adjoint
  bool accumulate;  // whether the reverse pass has already written that adjoint
};

/// One operation with its rows assigned. The reverse pass writes adjoint rows only, so it can run
/// again on the same forward pass with other seeds. It skips a step whose `adjoint_row` is kNoRow.
///
/// A recurrent layer's V x + W h is two dense steps on the same saved and adjoint rows. The first
/// has no bias or activation, and the second `adds` its product.
struct Step {
  StepKind kind;
  Activation activation;
  int width;
  int fan_in;
  int weights;  // where W, row-major [width][fan_in], starts among the weights; steps may share it
  int bias;     // likewise, or kNoBias
  int saved_row;  // receives the affine result; equal to `row` unless the activation saves its
                  // input
  int row;
  int adjoint_row;
  bool adds;
  int plain;
  double factor;
  Operand operands[3];
};

template <class Real>
struct EvaluationView {
  const Step* steps;
  int step_count;
  int rows;
  int inputs;
  int outputs;
  int stage_outputs;  // a program's output b at stage s is output s · stage_outputs + b
  int output_row;
  int output_adjoint_row;
  int first_column;        // the inputs' values are the point's columns from here on
  const Real* input_jets;  // [input][component]; component 0 is unused
  JetShape<Real> shape;
};

/// The programs run once for each point and stage; see ir/model.hpp. The output adjoints must be
/// zeroed before `adjoint` runs: it stores only those that it reaches.
template <class Real>
struct TermView {
  const EvaluationView<Real>* evaluations;
  int evaluation_count;
  ProgramView<Real> residual;
  ProgramView<Real> adjoint;
  int registers;  // enough for either program
  int columns;
  int results;
  int stages;
  int stage_columns;
  const Real* mixing;  // [stage][stage], or null

  JETPINN_INLINE int equations() const { return mixing == nullptr ? results : results / 2; }

  /// Which of a point's columns a program's `Column` means.
  JETPINN_INLINE int column_at(int column, int stage) const {
    return column < columns - stages * stage_columns ? column : column + stage * stage_columns;
  }
};

}  // namespace jetpinn::math
