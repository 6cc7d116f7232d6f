#include "backend/reference/residuals.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "backend/reference/jets.hpp"

namespace jetpinn::backend::reference {
namespace {

using math::Opcode;

double sign(double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1, x); }

Scalar truth(bool test) { return {test ? 1.0 : 0.0}; }

Scalar calculate(Opcode opcode, const Scalar& a, const Scalar& b, const Scalar& c) {
  const double x = a.value;
  const double y = b.value;
  // clang-format off
  switch (opcode) {
    case Opcode::Negate: return -a;
    case Opcode::Sqrt: return chain(std::sqrt(x), a, 0.5 / std::sqrt(x));
    case Opcode::Exp: return chain(std::exp(x), a, std::exp(x));
    case Opcode::Log: return chain(std::log(x), a, 1 / x);
    case Opcode::Sin: return sin(a);
    case Opcode::Cos: return cos(a);
    case Opcode::Tan: return chain(std::tan(x), a, std::pow(std::cos(x), -2));
    case Opcode::Sinh: return chain(std::sinh(x), a, std::cosh(x));
    case Opcode::Cosh: return chain(std::cosh(x), a, std::sinh(x));
    case Opcode::Tanh: return tanh(a);
    case Opcode::Sech: return chain(1 / std::cosh(x), a, -std::tanh(x) / std::cosh(x));
    case Opcode::Asin: return chain(std::asin(x), a, 1 / std::sqrt(1 - x * x));
    case Opcode::Acos: return chain(std::acos(x), a, -1 / std::sqrt(1 - x * x));
    case Opcode::Atan: return chain(std::atan(x), a, 1 / (1 + x * x));
    case Opcode::Erf: return chain(std::erf(x), a, 2 * std::numbers::inv_sqrtpi * std::exp(-x * x));
    case Opcode::Abs: return chain(std::abs(x), a, sign(x));
    case Opcode::Sign: return {sign(x)};
    case Opcode::Floor: return {std::floor(x)};
    case Opcode::Not: return truth(x == 0);
    case Opcode::Add: return a + b;
    case Opcode::Subtract: return a - b;
    case Opcode::Multiply: return a * b;
    case Opcode::Divide: return chain(x / y, a, 1 / y, b, -x / (y * y));
    case Opcode::Power:
      return chain(std::pow(x, y), a, y * std::pow(x, y - 1), b, std::pow(x, y) * std::log(x));
    case Opcode::Atan2:
      return chain(std::atan2(x, y), a, y / (x * x + y * y), b, -x / (x * x + y * y));
    case Opcode::Min: return std::isnan(y) || y < x ? b : a;
    case Opcode::Max: return std::isnan(y) || y > x ? b : a;
    case Opcode::Less: return truth(x < y);
    case Opcode::LessEqual: return truth(x <= y);
    case Opcode::And: return truth(x != 0 && y != 0);
    case Opcode::Or: return truth(x != 0 || y != 0);
    case Opcode::Select: return x != 0 ? b : c;
    default: throw std::logic_error("a residual program holds an adjoint instruction");
  }
  // clang-format on
}

}  // namespace

std::vector<Scalar> evaluate_residuals(const ir::Model& model, const ir::Term& term,
                                       std::span<const Scalar> parameters,
                                       std::span<const double> columns) {
  std::vector<Jets> jets;
  jets.reserve(term.evaluations.size());
  for (const ir::Evaluation& evaluation : term.evaluations) {
    jets.push_back(evaluate_jets(model.networks[evaluation.network], evaluation.layout, parameters,
                                 columns.subspan(evaluation.first_column)));
  }
  std::vector<Scalar> registers(term.residual.registers, Scalar{NAN});
  std::vector<Scalar> results(term.results, Scalar{NAN});
  for (const math::Instruction& i : term.residual.code) {
    Scalar& target = registers.at(i.target);
    // clang-format off
    switch (i.opcode) {
      case Opcode::Constant: target = {term.residual.constants.at(i.a)}; break;
      case Opcode::Column: target = {columns[i.a]}; break;
      case Opcode::Jet: target = jets.at(i.a).at(i.c).at(i.b); break;
      case Opcode::StoreResult: results.at(i.a) = target; break;
      default: target = calculate(i.opcode, registers.at(i.a), registers.at(i.b), registers.at(i.c));
    }
    // clang-format on
  }
  return results;
}

}  // namespace jetpinn::backend::reference
