#pragma once

// Every problem is nonlinear least squares over terms:
//
//   loss = Σᵢ multiplierᵢ · weightᵢ · (mean over term i's points of its summed squared residuals)
//
// A term's programs run once for each point and *stage*; continuous time has one stage. With a
// mixing matrix M, the 2E results g become E residuals at each stage:
//
//   r[e][i] = g[e][i] + Σⱼ M[i][j] · g[E + e][j]

#include <cstddef>
#include <string>
#include <vector>

#include "ir/jet_layout.hpp"
#include "ir/network.hpp"
#include "ir/program.hpp"
#include "kernels/math/antisymmetric.hpp"

namespace jetpinn::ir {

/// One network at one site for each point.
struct Evaluation {
  int network = 0;
  int first_column = 0;  // the network's scaled inputs are consecutive columns from here
  JetLayout layout;
};

struct Term {
  std::string name;
  double weight = 1;
  int columns = 0;  // numbers for each point: sites, and whatever depends on coordinates alone
  int results = 0;  // of the residual program
  int stages = 1;   // each evaluation's outputs are [stage][output]
  /// The last stages · stage_columns columns are [stage][column]. Programs name those of stage 0.
  int stage_columns = 0;
  std::vector<double> mixing;  // [stage][stage], or empty
  std::vector<Evaluation> evaluations;
  Program residual;  // columns and jets -> results
  /// Columns, jets and the results' seeds -> the jets' adjoints, each stored at most once. It
  /// shares no registers with `residual`, and is empty in a term that is only ever evaluated.
  Program adjoint;

  int equations() const { return mixing.empty() ? results : results / 2; }
  int residuals_per_point() const { return equations() * stages; }
};

/// All networks share one parameter vector. Their operations read *weights*: the parameters, and
/// then the `derived` ones.
struct Model {
  std::vector<Network> networks;
  int parameter_count = 0;
  std::vector<Tensor> tensors;  // the parameters, in order
  /// Constants, but for the entries that `antisymmetric` overwrites.
  std::vector<double> derived;
  std::vector<math::Antisymmetric> antisymmetric;
  std::vector<Term> terms;

  int weight_count() const { return parameter_count + static_cast<int>(derived.size()); }
};

/// A pool of equally large batches of one term's points.
struct Points {
  std::size_t count = 0;  // in each batch
  int batches = 1;
  std::vector<double> values;  // [batch][column][point]
};

/// Every dense operation of every network.
std::vector<Operation> dense_layers(const Model& model);

/// The tensors that are neither biases nor unknowns.
std::vector<Tensor> weight_tensors(const Model& model);

/// Multiply-adds in the forward pass of one point; a gradient takes about three times as many.
double cost_per_point(const Model& model, const Term& term);

}  // namespace jetpinn::ir
