#include "expr/functions.hpp"

#include <numbers>
#include <stdexcept>

namespace jetpinn::expr {
namespace {

using enum Function::Kind;

constexpr Function kFunctions[] = {
    {"sqrt", Unary, Opcode::Sqrt},
    {"exp", Unary, Opcode::Exp},
    {"log", Unary, Opcode::Log},
    {"sin", Unary, Opcode::Sin},
    {"cos", Unary, Opcode::Cos},
    {"tan", Unary, Opcode::Tan},
    {"sinh", Unary, Opcode::Sinh},
    {"cosh", Unary, Opcode::Cosh},
    {"tanh", Unary, Opcode::Tanh},
    {"sech", Unary, Opcode::Sech},
    {"asin", Unary, Opcode::Asin},
    {"acos", Unary, Opcode::Acos},
    {"atan", Unary, Opcode::Atan},
    {"erf", Unary, Opcode::Erf},
    {"abs", Unary, Opcode::Abs},
    {"sign", Unary, Opcode::Sign},
    {"floor", Unary, Opcode::Floor},
    {"atan2", Binary, Opcode::Atan2},
    {"min", Fold, Opcode::Min},
    {"max", Fold, Opcode::Max},
    {"where", Where},
    {"diff", Diff},
    {"laplace", Laplace},
    {"dn", Dn},
    {"normal", Normal},
    {"at", At},
    {"integral", Integral},
    {"inside", Inside},
};

/// factor · dy/da for y = f(a).
Id chain_unary(Graph& g, Id y, Id factor) {
  const Id a = g[y].arguments[0];
  const auto times = [&](Id slope) { return g.multiply(factor, slope); };
  const auto over = [&](Id divisor) { return g.divide(factor, divisor); };
  const auto square = [&](Id x) { return g.multiply(x, x); };
  const auto cathetus = [&] { return g.apply(Opcode::Sqrt, g.subtract(kOne, square(a))); };
  // clang-format off
  switch (g[y].opcode) {
    case Opcode::Negate: return g.scale(-1, factor);
    case Opcode::Sqrt: return g.divide(g.scale(0.5, factor), y);
    case Opcode::Exp: return times(y);
    case Opcode::Log: return over(a);
    case Opcode::Sin: return times(g.apply(Opcode::Cos, a));
    case Opcode::Cos: return g.multiply(g.scale(-1, factor), g.apply(Opcode::Sin, a));
    case Opcode::Tan: return times(g.add(kOne, square(y)));
    case Opcode::Sinh: return times(g.apply(Opcode::Cosh, a));
    case Opcode::Cosh: return times(g.apply(Opcode::Sinh, a));
    case Opcode::Tanh: return times(g.subtract(kOne, square(y)));
    case Opcode::Sech: return g.scale(-1, times(g.multiply(y, g.apply(Opcode::Tanh, a))));
    case Opcode::Asin: return over(cathetus());
    case Opcode::Acos: return g.scale(-1, over(cathetus()));
    case Opcode::Atan: return over(g.add(kOne, square(a)));
    case Opcode::Erf:
      return g.scale(2 * std::numbers::inv_sqrtpi, times(g.apply(Opcode::Exp, g.scale(-1, square(a)))));
    case Opcode::Abs: return times(g.apply(Opcode::Sign, a));
    default: throw std::logic_error("an operation has no derivative");
  }
  // clang-format on
}

/// factor · ∂y/∂(its first or second operand).
Id chain_binary(Graph& g, Id y, bool first, Id factor) {
  const Id a = g[y].arguments[0];
  const Id b = g[y].arguments[1];
  switch (g[y].opcode) {
    case Opcode::Add:
      return factor;
    case Opcode::Subtract:
      return first ? factor : g.scale(-1, factor);
    case Opcode::Multiply:
      return g.multiply(factor, first ? b : a);
    case Opcode::Divide:
      return g.divide(first ? factor : g.multiply(g.scale(-1, factor), y), b);
    case Opcode::Power: {
      if (first) {
        const Id lowered = g.apply(Opcode::Power, a, g.subtract(b, kOne));
        return g.multiply(g.multiply(factor, b), lowered);
      }
      // 0^b does not change with b, though log(0) is infinite.
      const Id slope = g.multiply(y, g.apply(Opcode::Log, a));
      return g.multiply(factor, g.select(g.apply(Opcode::Less, kZero, a), slope, kZero));
    }
    case Opcode::Atan2: {
      const Id a_squared = g.multiply(a, a);
      const Id radius_squared = g.add(a_squared, g.multiply(b, b));
      return g.multiply(factor, g.divide(first ? b : g.scale(-1, a), radius_squared));
    }
    default:
      throw std::logic_error("an operation has no derivative");
  }
}

}  // namespace

const Function* find_function(std::string_view name) {
  for (const Function& function : kFunctions) {
    if (function.name == name) return &function;
  }
  return nullptr;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const Function& function : kFunctions) names.emplace_back(function.name);
  return names;
}

Id chain(Graph& graph, Id y, int operand, Id factor) {
  if (factor == kZero) return kZero;
  return graph[y].arity() == 1 ? chain_unary(graph, y, factor)
                               : chain_binary(graph, y, operand == 0, factor);
}

}  // namespace jetpinn::expr
