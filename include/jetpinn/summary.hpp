#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jetpinn/error.hpp"

namespace jetpinn {

enum class Ending {
  Converged,    // the tolerance was met on fresh points
  StepsDone,    // every stage ran its steps
  Stalled,      // the last stage found no further descent
  OutOfTime,    // max_seconds
  Interrupted,  // by Options::progress
  NonFinite,    // backing off did not help; the solution is the last finite one
};

/// As in summary.json, such as "steps_done".
JETPINN_API std::string to_string(Ending ending);

struct TermSummary {
  std::string name;
  double loss = 0;    // unweighted, on points that training has not seen
  double weight = 0;  // at the end of training
};

/// How a run went.
struct Summary {
  Ending ending = Ending::StepsDone;
  std::string explanation;          // why it ended, in plain words
  std::optional<double> tolerance;  // that was in force; without one there is no verdict
  std::int64_t steps = 0;
  double seconds = 0;
  std::string device;     // "cpu" or "cuda"
  std::string precision;  // "f32" or "f64"
  int threads = 0;
  std::uint64_t seed = 0;
  int parameters = 0;
  std::vector<TermSummary> terms;

  bool converged() const { return ending == Ending::Converged; }
};

/// How far one quantity is from the problem's reference.
struct ReferenceError {
  std::string quantity;
  std::size_t points = 0;
  std::optional<double> relative_l2;  // nothing if the reference is zero at every point
  double rms = 0;                     // of the difference, in the quantity's units
};

}  // namespace jetpinn
