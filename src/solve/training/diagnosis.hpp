#pragma once

// Looks inside a run. The vector `scratch` is overwritten.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "solve/training/training.hpp"

namespace jetpinn::solver {

bool all_finite(const std::vector<double>& values);

/// Such as "x = 1, t = 0.5", without the coordinates that are NaN.
std::string describe_point(const problem::Problem& problem, const std::vector<double>& coordinates);

/// One for each term and layer.
std::vector<GradientHistogram> gradient_histograms(const ir::Model& model,
                                                   backend::Backend& backend,
                                                   backend::VectorId parameters,
                                                   backend::VectorId scratch, std::int64_t step);

/// Names the first of a term's points, which the backend holds, whose residual is not finite.
std::optional<std::string> find_non_finite_residual(const problem::Problem& problem,
                                                    backend::Backend& backend,
                                                    backend::VectorId parameters, int term,
                                                    const ir::Points& points);

/// Names a term whose residual (then with the point) or gradient is not finite. Nothing if the
/// parameters themselves are not, since that spoils every term alike.
std::optional<std::string> find_non_finite(const problem::Problem& problem,
                                           const std::function<ir::Points(int term)>& points,
                                           backend::Backend& backend, backend::VectorId parameters,
                                           backend::VectorId scratch);

}  // namespace jetpinn::solver
