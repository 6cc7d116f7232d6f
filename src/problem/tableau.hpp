#pragma once

#include <vector>

namespace jetpinn::problem {

inline constexpr int kMaxStages = 1000;

/// A Runge-Kutta method for a step of length 1.
struct Tableau {
  std::vector<double> a;  // [stage][stage]
  std::vector<double> b;  // weights
  std::vector<double> c;  // nodes, rising

  int stages() const { return static_cast<int>(c.size()); }
};

/// The Gauss-Legendre method, whose order is twice its stages.
Tableau gauss_legendre_tableau(int stages);

}  // namespace jetpinn::problem
