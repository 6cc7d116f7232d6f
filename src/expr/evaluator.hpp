#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "expr/graph.hpp"
#include "ir/program.hpp"

namespace jetpinn::expr {

/// A shape's test, with the registers that hold the coordinates along its axes.
struct Probe {
  ShapeTest shape;
  std::vector<int> registers;
};

/// A program for the host alone. Its `Column` loads the input or probe a, of the Node::Kind b.
struct FixedProgram {
  ir::Program program;
  std::vector<Probe> probes;
};

/// What fixed nodes read. One that the expressions do not use may be null.
struct Inputs {
  const double* coordinates = nullptr;  // [axis][point], physical
  const double* normals = nullptr;      // [axis][point], physical; only space axes are read
  const double* givens = nullptr;       // [given][point]
  std::array<double, 2> stage = {};     // its time, and whether it is the last
};

/// Runs a program in double, each instruction over many points at once.
class Evaluator {
 public:
  /// The program must outlive the evaluator.
  explicit Evaluator(const FixedProgram& fixed);

  /// Writes `results` as [result][point].
  void run(const Inputs& inputs, double* results, std::size_t points);
  void run(const double* coordinates, double* results, std::size_t points) {
    run(Inputs{coordinates}, results, points);
  }

 private:
  double* row(int index) { return registers_.data() + index * chunk_; }
  void load(const math::Instruction& i, const Inputs& inputs, std::size_t offset, std::size_t n);
  void test(const Probe& probe, double* out, std::size_t n);

  const FixedProgram& fixed_;
  std::size_t chunk_;              // points
  std::vector<double> registers_;  // [register][point of the chunk]
};

}  // namespace jetpinn::expr
