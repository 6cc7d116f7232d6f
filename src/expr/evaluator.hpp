#pragma once

#include <cstddef>
#include <vector>

#include "ir/program.hpp"

namespace jetpinn::expr {

/// Runs a program without jets or seeds in double, each instruction over many points at once.
class Evaluator {
 public:
  /// The program must outlive the evaluator.
  explicit Evaluator(const ir::Program& program);

  /// Reads `columns` as [column][point] and writes `results` as [result][point].
  void run(const double* columns, double* results, std::size_t points);

 private:
  const ir::Program& program_;
  std::size_t chunk_;              // points
  std::vector<double> registers_;  // [register][point of the chunk]
};

}  // namespace jetpinn::expr
