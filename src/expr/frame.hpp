#pragma once

// How the names in expressions relate to the networks' inputs and outputs.

#include <optional>
#include <utility>
#include <vector>

#include "expr/graph.hpp"

namespace jetpinn::expr {

/// Takes [low, high] to [-1, 1], linearly in the coordinate or in its logarithm.
struct AxisMap {
  double low = -1;
  double high = 1;
  bool log = false;

  /// Of the logarithm, for a log axis.
  double half_length() const;
  Id scaled(Graph& graph, Id coordinate) const;
};

/// field = shift + scale · output
struct FieldMap {
  int network = 0;
  int output = 0;  // within a stage
  double shift = 0;
  double scale = 1;
};

/// From a trained parameter to an unknown. The parameter 0 gives `start`, where the slope is
/// `scale`. With a range the map is a logistic curve, and no steeper than the plain one through
/// `start`.
struct UnknownMap {
  double start = 0;
  double scale = 1;
  std::optional<std::pair<double, double>> range = {};  // with `start` strictly inside

  Id of(Graph& graph, Id parameter) const;
  double value(double parameter) const;
  double slope(double parameter) const;
};

enum class Time {
  Continuous,
  /// The programs run at every stage, with the stage's time in place of the point's. No field may
  /// be differentiated along t, or read at another time or at a site that moves with time.
  Staged,
  /// The term has one stage, and a field is the polynomial in t through its stages. The term has
  /// a column for each stage and order of time derivative.
  Interpolated,
};

struct Frame {
  std::vector<AxisMap> axes;  // the domain's, and then the parameters
  /// Each network's input axes, in the order of its inputs. In discrete time t is no input; list it
  /// all the same, unless the network is steady. One that is left with no input reads a column of
  /// zeros. They must agree with the graph's axes for each field. The unknowns are the outputs of
  /// the next network after these.
  std::vector<std::vector<int>> networks;
  std::vector<FieldMap> fields;
  std::vector<UnknownMap> unknowns = {};

  Time time = Time::Continuous;
  // In discrete time.
  int time_axis = 0;
  std::vector<double> stage_times = {};  // physical; the last is the end of the step
};

}  // namespace jetpinn::expr
