#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "geometry/unit_points.hpp"
#include "ir/training_plan.hpp"
#include "network/architecture.hpp"
#include "problem/values.hpp"

namespace jetpinn::problem {

inline constexpr std::int64_t kMaxPoints = 100'000'000;  // in one term

struct Sampling {
  std::optional<std::size_t> interior;
  std::optional<std::size_t> boundary;
  geometry::Method method = geometry::Method::Sobol;
};

/// How to solve the problem.
struct Options {
  std::vector<network::Architecture> architectures;
  int stages = 0;  // q in discrete time
  bool automatic_scales = true;
  Sampling sampling;
  ir::TrainingPlan plan;
};

/// From [time], [sampling], [weighting], [[train]] and [run]; without the architectures.
Options read_options(const Setting& root, expr::Scope& scope);

Choices<network::Kind> network_kinds();
Choices<math::Activation> activations();
Choices<network::Readout> readouts();
Choices<geometry::Method> sampling_methods();
Choices<ir::Optimizer> optimizers();
Choices<ir::Precision> precisions();

}  // namespace jetpinn::problem
