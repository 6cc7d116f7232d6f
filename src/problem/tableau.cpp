#include "problem/tableau.hpp"

#include <cstddef>
#include <utility>

#include "expr/quadrature.hpp"

// aᵢⱼ integrates the j-th Lagrange polynomial from 0 to cᵢ. With x = 2c − 1, that polynomial is
// bⱼ Σₖ (2k + 1) Pₖ(xⱼ) Pₖ(x) over k < q, and (2k + 1) Pₖ integrates to Pₖ₊₁ − Pₖ₋₁. Unlike a
// Vandermonde solve, this stays accurate for any q.

namespace jetpinn::problem {
namespace {

/// P₀ to P_q at the q nodes, as [degree][node].
std::vector<double> legendre_table(const std::vector<double>& nodes) {
  const std::size_t q = nodes.size();
  std::vector<double> table((q + 1) * q);
  for (std::size_t j = 0; j < q; ++j) {
    const double x = 2 * nodes[j] - 1;
    double previous = 0;
    double current = 1;
    for (std::size_t k = 0; k <= q; ++k) {
      table[k * q + j] = current;
      const auto n = static_cast<double>(k);
      previous = std::exchange(current, ((2 * n + 1) * x * current - n * previous) / (n + 1));
    }
  }
  return table;
}

}  // namespace

Tableau gauss_legendre_tableau(int stages) {
  const std::size_t q = stages;
  const auto [c, b] = expr::gauss_legendre(stages);
  const std::vector<double> p = legendre_table(c);
  std::vector<double> a(q * q);
  for (std::size_t i = 0; i < (q + 1) / 2; ++i) {
    double* row = &a[i * q];
    for (std::size_t k = 1; k < q; ++k) {
      const double integral = (p[(k + 1) * q + i] - p[(k - 1) * q + i]) / 2;
      for (std::size_t j = 0; j < q; ++j) row[j] += integral * p[k * q + j];
    }
    for (std::size_t j = 0; j < q; ++j) row[j] = b[j] * (c[i] + row[j]);
  }
  // The method is symmetric in time, which gives the other half of the rows.
  for (std::size_t i = (q + 1) / 2; i < q; ++i) {
    for (std::size_t j = 0; j < q; ++j) a[i * q + j] = b[j] - a[(q - 1 - i) * q + (q - 1 - j)];
  }
  return {std::move(a), b, c};
}

}  // namespace jetpinn::problem
