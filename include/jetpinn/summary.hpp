#pragma once

#include <array>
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
  double loss = 0;             // unweighted, on points that training has not seen
  double weight = 0;           // at the end of training
  std::vector<double> scales;  // by equation; each divides its residual
};

struct UnknownSummary {
  std::string name;
  double value = 0;
  std::optional<double> standard_error;  // where training could estimate it
  double scale = 1;
};

/// Where a residual is largest, among points that training has not seen.
struct WorstResidual {
  struct Coordinate {
    std::string axis;
    double value = 0;
  };

  std::string term;
  std::vector<Coordinate> coordinates;
  double residual = 0;  // scaled
};

/// A network as training left it, in the words of the problem file.
struct NetworkSummary {
  std::string kind;
  int width = 0;
  int depth = 0;
  std::string activation;
  int fourier_features = 0;
};

/// A part of the time axis that has networks of its own, or the whole problem.
struct WindowSummary {
  std::optional<std::array<double, 2>> time;  // its bounds; nothing without an axis `t`
  int parameters = 0;
  std::vector<NetworkSummary> networks;
};

/// A field is shift + scale · (its network's output).
struct FieldSummary {
  std::string name;
  double shift = 0;
  double scale = 1;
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
  int parameters = 0;  // of all windows together, at the end
  std::vector<TermSummary> terms;
  std::vector<FieldSummary> fields;
  std::vector<UnknownSummary> unknowns;
  std::optional<WorstResidual> worst_point;
  std::vector<WindowSummary> windows;  // those that were trained, in order of time
  std::vector<std::string> decisions;  // of the default strategy, in plain words
  int ranks = 1;                       // the device and the threads are those of the first

  bool converged() const { return ending == Ending::Converged; }
  /// Whether the run did all that was asked: it converged, or ran its stages without a tolerance.
  bool is_done() const {
    return converged() ||
           (!tolerance && (ending == Ending::StepsDone || ending == Ending::Stalled));
  }
};

/// The state of training at one step.
struct HistoryEntry {
  std::int64_t step = 0;
  double seconds = 0;
  std::string optimizer;
  double loss = 0;              // the weighted sum
  std::vector<double> losses;   // unweighted, in the order of Summary::terms
  std::vector<double> weights;  // likewise
};

/// How far one quantity is from the problem's reference.
struct ReferenceError {
  std::string quantity;
  std::size_t points = 0;
  std::size_t unsolved = 0;  // points later than the last window; any makes both errors NaN
  std::optional<double> relative_l2;  // nothing if the reference is zero at every point
  double rms = 0;                     // of the difference, in the quantity's units
};

}  // namespace jetpinn
