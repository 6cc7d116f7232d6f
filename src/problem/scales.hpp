#pragma once

// The sizes of the fields, unknowns and equations, estimated before anything is solved.
// docs/scales.md describes the method.

#include <cstddef>
#include <optional>
#include <vector>

#include "expr/graph.hpp"
#include "geometry/axis.hpp"
#include "problem/problem.hpp"

namespace jetpinn::problem {

/// How many points of each term are enough.
inline constexpr std::size_t kScalePoints = 256;

/// One term as written for continuous time, even in a problem with stages, and before any scaling.
struct ScaleTerm {
  std::vector<expr::Id> residuals;
  /// By equation, or empty: scales that are already settled, by [scales] or as 1 beside a sigma.
  std::vector<std::optional<double>> overrides;
  bool interior = false;  // the top-level equations, or a condition on a full-dimensional place
  bool is_data = false;   // its residuals are `quantity - observed`, and 0 in the gaps
  /// Points that do not depend on the run's seed: Sobol points, or rows spread evenly over data.
  std::size_t count = 0;
  std::vector<double> coordinates;   // as in expr::Inputs
  std::vector<double> normals = {};  // likewise, if the residuals use them
  std::vector<double> givens = {};
};

struct ScaleUnknown {
  double start = 0;
  std::optional<double> override;
};

struct ScaleRequest {
  std::vector<geometry::Axis> axes;
  std::vector<std::optional<double>> fields;  // each one's override
  std::vector<ScaleUnknown> unknowns;
  std::vector<ScaleTerm> terms;
};

/// Every scale is finite and positive.
struct Scales {
  std::vector<FieldScale> fields;
  std::vector<double> unknowns;
  std::vector<std::vector<double>> equations;  // [term][equation]; divides the residual
};

Scales automatic_scales(const expr::Graph& graph, const ScaleRequest& request);

/// Ones and no shifts, but for the overrides: `scaling = "inputs"`. It reads no points.
Scales unit_scales(const ScaleRequest& request);

}  // namespace jetpinn::problem
