#pragma once

#include <memory>

#include "problem/statement.hpp"

namespace jetpinn::problem {

/// A statement with all that the file names: axes, parameters, fields, unknowns, definitions,
/// tables, shapes and the region. Its shapes keep `files`, for the polygons of later texts.
Statement read_declarations(const Setting& root, const std::shared_ptr<InputFiles>& files);

/// Whether derivatives along the axis can be scaled, and its points told apart.
bool fits_double_precision(const Axis& axis);

}  // namespace jetpinn::problem
