#pragma once

#include <vector>

namespace jetpinn::expr {

/// A rule for integrals over [0, 1].
struct Quadrature {
  std::vector<double> nodes;  // rising
  std::vector<double> weights;
};

/// Exact for polynomials of a degree below twice the count.
Quadrature gauss_legendre(int count);

}  // namespace jetpinn::expr
