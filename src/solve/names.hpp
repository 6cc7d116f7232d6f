#pragma once

// The words that the result files use.

#include <string>
#include <vector>

#include "ir/training_plan.hpp"

namespace jetpinn::solver {

inline constexpr const char* kModelFile = "model.safetensors";
inline constexpr const char* kCheckpointFile = "checkpoint.safetensors";
inline constexpr const char* kSummaryFile = "summary.json";
inline constexpr const char* kHistoryFile = "history.csv";
inline constexpr const char* kHistogramsFile = "gradient_histograms.csv";
inline constexpr const char* kSolutionFile = "solution.csv";
inline constexpr const char* kReportFile = "report.html";

/// All that `Solution::save` may write.
std::vector<std::string> result_file_names();

inline const char* name_of(ir::Optimizer optimizer) {
  return ir::kOptimizerNames.at(static_cast<std::size_t>(optimizer));
}

inline const char* name_of(ir::Precision precision) {
  return precision == ir::Precision::F32 ? "f32" : "f64";
}

}  // namespace jetpinn::solver
