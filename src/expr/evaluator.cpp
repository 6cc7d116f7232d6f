#include "expr/evaluator.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "kernels/math/interpreter.hpp"

namespace jetpinn::expr {
namespace {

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

Evaluator::Evaluator(const FixedProgram& fixed)
    : fixed_(fixed),
      chunk_(std::clamp(kRegisterBudget / (fixed.program.registers + 1), 1, kLargestChunk)),
      registers_(chunk_ * fixed.program.registers) {}

void Evaluator::run(const Inputs& inputs, double* results, std::size_t points) {
  const std::vector<double>& constants = fixed_.program.constants;
  for (std::size_t first = 0; first < points; first += chunk_) {
    const std::size_t n = std::min(chunk_, points - first);
    for (const math::Instruction& i : fixed_.program.code) {
      double* target = row(i.target);
      if (i.opcode == Opcode::Constant) {
        std::fill_n(target, n, constants[i.a]);
      } else if (i.opcode == Opcode::Column) {
        load(i, inputs, i.a * points + first, n);
      } else if (i.opcode == Opcode::StoreResult) {
        std::copy_n(target, n, results + i.a * points + first);
      } else if (i.opcode == Opcode::Gather) {
        std::transform(row(i.a), row(i.a) + n, target,
                       [&](double index) { return math::gather(&constants[i.b], i.c, index); });
      } else {
        kLoops[static_cast<int>(i.opcode)](target, row(i.a), row(i.b), row(i.c), n);
      }
    }
  }
}

void Evaluator::load(const math::Instruction& i, const Inputs& inputs, std::size_t offset,
                     std::size_t n) {
  const auto kind = static_cast<Node::Kind>(i.b);
  if (kind == Node::Kind::Inside) {
    test(fixed_.probes[i.a], row(i.target), n);
  } else if (kind == Node::Kind::Stage) {
    std::fill_n(row(i.target), n, inputs.stage[i.a]);
  } else {
    const double* columns = inputs.coordinates;
    if (kind == Node::Kind::Normal) columns = inputs.normals;
    if (kind == Node::Kind::Given) columns = inputs.givens;
    if (columns == nullptr) throw std::logic_error("an expression reads an input that is missing");
    std::copy_n(columns + offset, n, row(i.target));
  }
}

void Evaluator::test(const Probe& probe, double* out, std::size_t n) {
  std::array<double, kMaxAxes> point{};
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t k = 0; k < probe.registers.size(); ++k) {
      point[probe.shape.axes[k]] = row(probe.registers[k])[i];
    }
    out[i] = probe.shape.contains(point.data()) ? 1 : 0;
  }
}

}  // namespace jetpinn::expr
