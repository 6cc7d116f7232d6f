#pragma once

// TOML text as settings, which have no paths yet.

#include <string>

#include "problem/setting.hpp"

namespace jetpinn::problem {

/// Without the overrides.
Setting parse_file(const Source& source);

/// A TOML value; what is not one, and does not begin like one, is text.
Setting parse_value(const std::string& text, const expr::Origin& origin);

}  // namespace jetpinn::problem
