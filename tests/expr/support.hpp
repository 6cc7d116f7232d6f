#pragma once

#include <fmt/core.h>

#include <random>
#include <string>
#include <vector>

#include "expr/parser.hpp"

namespace jetpinn::expr {

inline Text text(const std::string& content) { return {content, {"test"}}; }

/// The axes x, y, z and t, and the fields u and v.
inline Scope make_scope(const std::vector<Declarations::Definition>& definitions = {}) {
  return Scope({{text("x"), text("y"), text("z"), text("t")}, {text("u"), text("v")}, definitions});
}

inline Id parse(Scope& scope, const std::string& content) {
  return parse_expression(scope, text(content)).id;
}

/// An expression that is defined everywhere, and smooth but for the edges of its branches.
inline std::string random_expression(std::mt19937& random, const std::vector<std::string>& leaves,
                                     int depth) {
  static const std::vector<std::string> forms = {
      "{0} + {1}",
      "{0} - {1}",
      "{0}*{1}",
      "{0}/(2 + {1}^2)",
      "-{0}",
      "0.7*{0}",
      "{0}/3",
      "{0}^3",
      "(1 + {0}^2)^-2",
      "(1 + {0}^2)^0.3",
      "(2 + sin({0}))^cos({1})",
      "sqrt(1 + {0}^2)",
      "exp(-{0}^2)",
      "log(2 + cos({0}))",
      "tan(sin({0}))",
      "sinh(tanh({0}))",
      "cosh(erf({0}))",
      "sech({0})",
      "asin(sin({0})/2)",
      "acos(cos({0})/2)",
      "atan({0})",
      "atan2({0}, 2 + sin({1}))",
      "abs({0} - 0.123)",
      "min({0}, {1} + 0.01)",
      "max({0}, {1} + 0.01, 0.11)",
      "sign({0} - 0.123)*{1}",
      "floor({0} + 0.123)*{1}",
      "where({0} > 0.123, sqrt({0} - 0.1), {1})",
      "where(not {0} <= 0.123 and {1} < 0.456 or {0} < -1.1, {1}*{0}, cos({1}))",
  };
  if (depth == 0) return leaves[random() % leaves.size()];
  const std::string a = random_expression(random, leaves, depth - 1);
  const std::string b = random_expression(random, leaves, static_cast<int>(random() % depth));
  return "(" + fmt::format(fmt::runtime(forms[random() % forms.size()]), a, b) + ")";
}

}  // namespace jetpinn::expr
