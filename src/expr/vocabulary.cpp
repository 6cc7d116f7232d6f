#include "expr/vocabulary.hpp"

namespace jetpinn::expr {
namespace {

using enum Function::Kind;
using math::Opcode;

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

bool is_logic_word(std::string_view word) { return word == "and" || word == "or" || word == "not"; }

bool is_place_word(std::string_view word) {
  return word == "boundary" || word == "interior" || word == "box";
}

bool is_reserved(std::string_view word) {
  return word == "pi" || is_logic_word(word) || is_place_word(word) ||
         find_function(word) != nullptr;
}

}  // namespace jetpinn::expr
