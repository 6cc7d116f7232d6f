#pragma once

// Every problem is nonlinear least squares over terms:
//
//   loss = Σᵢ multiplierᵢ · weightᵢ · (mean over term i's points of its summed squared residuals)

#include <cstddef>
#include <string>
#include <vector>

#include "ir/jet_layout.hpp"
#include "ir/network.hpp"
#include "ir/program.hpp"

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
  int results = 0;  // residuals for each point
  std::vector<Evaluation> evaluations;
  Program residual;  // columns and jets -> results
  /// Columns, jets and the results' seeds -> the jets' adjoints, each stored at most once. It
  /// shares no registers with `residual`, and is empty in a term that is only ever evaluated.
  Program adjoint;
};

/// All networks share one parameter vector.
struct Model {
  std::vector<Network> networks;
  int parameter_count = 0;
  std::vector<Term> terms;
};

/// A pool of equally large batches of one term's points.
struct Points {
  std::size_t count = 0;  // in each batch
  int batches = 1;
  std::vector<double> values;  // [batch][column][point]
};

/// The model's dense layers, in the order of their parameters.
std::vector<Operation> dense_layers(const Model& model);

/// Multiply-adds in the forward pass of one point; a gradient takes about three times as many.
double cost_per_point(const Model& model, const Term& term);

}  // namespace jetpinn::ir
