#include "expr/quadrature.hpp"

#include <boost/math/special_functions/legendre.hpp>

namespace jetpinn::expr {

Quadrature gauss_legendre(int count) {
  Quadrature rule{std::vector<double>(count), std::vector<double>(count)};
  // The zeros from 0 upwards, in long double because the weights near the ends are sensitive.
  int upper = count / 2;
  for (const long double x : boost::math::legendre_p_zeros<long double>(count)) {
    const long double slope = boost::math::legendre_p_prime(count, x);
    const int lower = count - 1 - upper;
    rule.nodes[lower] = static_cast<double>((1 - x) / 2);
    rule.nodes[upper] = static_cast<double>((1 + x) / 2);
    rule.weights[lower] = static_cast<double>(1 / ((1 - x) * (1 + x) * slope * slope));
    rule.weights[upper] = rule.weights[lower];
    ++upper;
  }
  return rule;
}

}  // namespace jetpinn::expr
