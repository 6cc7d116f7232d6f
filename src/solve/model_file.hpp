#pragma once

// model.safetensors: each dense layer's weight and bias, and the problem that gives them meaning.

#include <filesystem>
#include <string>

#include "solve/trained_model.hpp"

namespace jetpinn::solver {

/// The same model always gives the same bytes.
std::string encode_model(const TrainedModel& model);

/// Throws InputError for a file that is truncated, altered or of a newer format.
TrainedModel read_model(const std::filesystem::path& file);

}  // namespace jetpinn::solver
