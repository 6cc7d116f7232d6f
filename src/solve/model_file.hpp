#pragma once

// model.safetensors: every window's tensors, and the problem that gives them meaning.

#include <filesystem>
#include <string>

#include "solve/trained_model.hpp"

namespace jetpinn::solver {

/// The same model always gives the same bytes.
std::string encode_model(const TrainedModel& model);

/// Throws InputError for a file that is truncated, altered or of a newer format.
TrainedModel read_model(const std::filesystem::path& path);

}  // namespace jetpinn::solver
