#pragma once

#include <fmt/core.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "expr/frame.hpp"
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

/// Some of everything, on the axes x, y and t and the log parameter p. The field k has a network
/// of its own, without t. Every shape is the unit disk.
inline Declarations sample_declarations() {
  return {.axes = {text("x"), text("y"), text("t")},
          .fields = {text("u"), text("v"), text("k")},
          .definitions = {{text("flux"), text("c*u_x")}},
          .parameters = {text("p")},
          .field_axes = {{0, 1, 2, 3}, {0, 1, 2, 3}, {3, 0, 1}},
          .unknowns = {text("a"), text("b")},
          .tables = {{text("c"),
                      {text("u")},
                      {{{-0.7, -0.1, 0.2, 0.6, 1.1, 1.9}}, {1, 0.7, 1.1, 0.9, 1.4, 1.2}}},
                     {text("m"),
                      {text("x"), text("v")},
                      {{{-1, 0.41, 2}, {-0.5, 1.5}}, {1, 2, 0.5, 1, 2, 1}}}},
          .shapes = {{text("core"), text("disk(0, 0, 1)")}},
          .read_shape = [](Parser& parser) {
            parser.next();
            return ShapeTest{
                {0, 1}, [](const double* point) { return std::hypot(point[0], point[1]) < 1; }};
          }};
}

inline Frame sample_frame() {
  return {.axes = {{-1, 2}, {0, 2}, {0, 1}, {0.3, 4, true}},
          .networks = {{0, 1, 2, 3}, {3, 0, 1}},
          .fields = {{0, 1, 0.4, 1.5}, {0, 0, 0, 0.7}, {1, 0, -0.2, 1}},
          .unknowns = {{0.5, 2}, {0.3, 1, {{0, 1}}}}};
}

inline const std::vector<std::string>& sample_leaves() {
  static const std::vector<std::string> leaves = {"u",
                                                  "v_p",
                                                  "k_x",
                                                  "a",
                                                  "(b*x)",
                                                  "flux",
                                                  "m",
                                                  "laplace(v)",
                                                  "at(u_y, x = y*t)",
                                                  "integral(k*v, x, -t, x, 3)",
                                                  "where(inside(core), u, k)"};
  return leaves;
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
