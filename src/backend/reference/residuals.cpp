#include "backend/reference/residuals.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <utility>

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

double gather(const ir::Program& program, const math::Instruction& instruction, double index) {
  const double last = instruction.c - 1;
  const double entry = index > 0 ? std::min(std::floor(index), last) : 0;
  return program.constants.at(instruction.b + static_cast<std::size_t>(entry));
}

/// The columns as the program sees them at one stage.
std::vector<double> columns_at(const ir::Term& term, int stage, std::span<const double> columns) {
  const int common = term.columns - term.stages * term.stage_columns;
  std::vector<double> seen(columns.begin(), columns.begin() + common);
  for (int c = 0; c < term.stage_columns; ++c) {
    seen.push_back(columns[common + stage * term.stage_columns + c]);
  }
  return seen;
}

std::vector<Scalar> results_at(const ir::Term& term, int stage, const std::vector<Jets>& jets,
                               const std::vector<double>& columns) {
  const auto jet = [&](const math::Instruction& i) {
    const std::vector<Scalar>& outputs = jets.at(i.a).at(i.c);
    return outputs.at(stage * (outputs.size() / term.stages) + i.b);
  };
  std::vector<Scalar> registers(term.residual.registers, Scalar{NAN});
  std::vector<Scalar> results(term.results, Scalar{NAN});
  for (const math::Instruction& i : term.residual.code) {
    Scalar& target = registers.at(i.target);
    // clang-format off
    switch (i.opcode) {
      case Opcode::Constant: target = {term.residual.constants.at(i.a)}; break;
      case Opcode::Column: target = {columns.at(i.a)}; break;
      case Opcode::Jet: target = jet(i); break;
      case Opcode::Gather: target = {gather(term.residual, i, registers.at(i.a).value)}; break;
      case Opcode::StoreResult: results.at(i.a) = target; break;
      default: target = calculate(i.opcode, registers.at(i.a), registers.at(i.b), registers.at(i.c));
    }
    // clang-format on
  }
  return results;
}

/// From results as [stage][result] to residuals as [equation][stage].
std::vector<Scalar> mix(const ir::Term& term, const std::vector<std::vector<Scalar>>& results) {
  std::vector<Scalar> residuals;
  for (int e = 0; e < term.equations(); ++e) {
    for (int i = 0; i < term.stages; ++i) {
      Scalar sum = results[i][e];
      for (int j = 0; j < term.stages && !term.mixing.empty(); ++j) {
        sum = sum + Scalar{term.mixing[i * term.stages + j]} * results[j][term.equations() + e];
      }
      residuals.push_back(sum);
    }
  }
  return residuals;
}

}  // namespace

std::vector<Scalar> derive_weights(const ir::Model& model, std::vector<Scalar> parameters) {
  std::vector<Scalar> weights = std::move(parameters);
  for (const double constant : model.derived) weights.push_back({constant});
  for (const math::Antisymmetric& square : model.antisymmetric) {
    int next = square.triangle;
    for (int row = 0; row < square.size; ++row) {
      for (int column = row + 1; column < square.size; ++column, ++next) {
        weights.at(square.matrix + row * square.size + column) = weights.at(next);
        weights.at(square.matrix + column * square.size + row) = -weights.at(next);
      }
    }
  }
  return weights;
}

std::vector<Scalar> evaluate_residuals(const ir::Model& model, const ir::Term& term,
                                       std::span<const Scalar> weights,
                                       std::span<const double> columns) {
  std::vector<Jets> jets;
  jets.reserve(term.evaluations.size());
  for (const ir::Evaluation& evaluation : term.evaluations) {
    jets.push_back(evaluate_jets(model.networks[evaluation.network], evaluation.layout, weights,
                                 columns.subspan(evaluation.first_column)));
  }
  return residuals_of_jets(term, jets, columns);
}

std::vector<Scalar> residuals_of_jets(const ir::Term& term, const std::vector<Jets>& jets,
                                      std::span<const double> columns) {
  std::vector<std::vector<Scalar>> results(term.stages);
  for (int stage = 0; stage < term.stages; ++stage) {
    results[stage] = results_at(term, stage, jets, columns_at(term, stage, columns));
  }
  return mix(term, results);
}

}  // namespace jetpinn::backend::reference
