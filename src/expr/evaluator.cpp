#include "expr/evaluator.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "kernels/math/interpreter.hpp"

namespace jetpinn::expr {
namespace {

using math::Opcode;

constexpr int kLargestChunk = 128;
constexpr int kRegisterBudget = 1 << 20;  // numbers

template <Opcode Operation>
void apply_to_all(double* out, const double* a, const double* b, const double* c, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) out[i] = math::apply(Operation, a[i], b[i], c[i]);
}

template <int... Code>
constexpr auto make_loops(std::integer_sequence<int, Code...> /*codes*/) {
  return std::array{&apply_to_all<static_cast<Opcode>(Code)>...};
}

// One loop for each opcode, so that none branches on it for every point.
constexpr auto kLoops =
    make_loops(std::make_integer_sequence<int, static_cast<int>(Opcode::Select) + 1>());

}  // namespace

Evaluator::Evaluator(const ir::Program& program)
    : program_(program),
      chunk_(std::clamp(kRegisterBudget / (program.registers + 1), 1, kLargestChunk)),
      registers_(chunk_ * program.registers) {}

void Evaluator::run(const double* columns, double* results, std::size_t points) {
  const auto row = [this](int index) { return registers_.data() + index * chunk_; };
  for (std::size_t first = 0; first < points; first += chunk_) {
    const std::size_t n = std::min(chunk_, points - first);
    for (const math::Instruction& i : program_.code) {
      if (i.opcode == Opcode::Constant) {
        std::fill_n(row(i.target), n, program_.constants[i.a]);
      } else if (i.opcode == Opcode::Column) {
        std::copy_n(columns + i.a * points + first, n, row(i.target));
      } else if (i.opcode == Opcode::StoreResult) {
        std::copy_n(row(i.target), n, results + i.a * points + first);
      } else {
        kLoops[static_cast<int>(i.opcode)](row(i.target), row(i.a), row(i.b), row(i.c), n);
      }
    }
  }
}

}  // namespace jetpinn::expr
