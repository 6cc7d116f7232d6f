#pragma once

// A script makes calls on a backend and records what comes back. It runs once on the reference, and
// every candidate must then give the same record.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tests/backend/suite.hpp"
#include "tests/backend/suite/cases.hpp"

namespace jetpinn::backend::suite {

/// Numbers of like size. Errors count relative to the largest of them, and so blocks are small: a
/// large layer or result cannot hide a wrong small one.
struct Block {
  std::string label;
  Vector values;
};

class Record {
 public:
  void add(const std::string& label, std::span<const double> values);
  void add_each(const std::string& label, const Vector& values);
  void add_by_layer(const std::string& label, const ir::Model& model, const Vector& vector);

  const std::vector<Block>& blocks() const { return blocks_; }

 private:
  std::vector<Block> blocks_;
};

using Script = std::function<void(Backend&, const Case&, Record&)>;

/// Residuals, losses and gradients of every term, under unequal multipliers.
void record_passes(Backend& backend, const Case& problem, Record& record);

/// Runs the script on a new backend, loaded with the case.
Record run(const Candidate& candidate, const Case& problem, const Script& script);

struct Tolerances {
  double f64 = 1e-10;
  double f32 = 1e-4;
};

/// A number that is not finite fails, on either side. A tolerance of 0 demands equality.
void expect_close(const Record& actual, const Record& expected, double tolerance);
void expect_close(const Vector& actual, const Vector& expected, double tolerance);

/// Within one test, the case's name must identify the case and the script.
void expect_like_reference(const Candidate& candidate, const Case& problem,
                           const Script& script = record_passes, Tolerances tolerances = {});

}  // namespace jetpinn::backend::suite
