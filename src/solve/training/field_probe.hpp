#pragma once

#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "problem/problem.hpp"

namespace jetpinn::solver {

/// The scaled fields and unknowns at a few fixed points, each where the terms use it: a field that
/// is meant for one material may do anything in the other. A field that appears only through its
/// derivatives is taken less its mean.
class FieldProbe {
 public:
  using Vector = std::vector<double>;

  explicit FieldProbe(const problem::Problem& problem);

  Vector values(const Vector& parameters);

  /// The largest RMS of `change` for any one field, over that of the field's `values`.
  double relative_size(const Vector& change, const Vector& values) const;
  double relative_change(const Vector& from_values, const Vector& to_values) const;

  /// The gradient of the values' weighted sum.
  Vector pull_back(const Vector& parameters, Vector weights);

 private:
  /// One output's values in one term.
  struct Run {
    int field = 0;  // among the outputs of all networks
    std::size_t first = 0;
    std::size_t count = 0;
    bool centred = false;
    double least_size = 0;
  };

  void centre(Vector& values) const;

  ir::Model model_;
  std::vector<Run> runs_;
  std::unique_ptr<backend::Backend> backend_;
  std::vector<ir::Points> points_;  // by term
};

}  // namespace jetpinn::solver
