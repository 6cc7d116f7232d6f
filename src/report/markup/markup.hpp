#pragma once

// Text for HTML, SVG and XML.

#include <cstddef>
#include <string>
#include <string_view>

namespace jetpinn::report {

/// Safe between tags and in quoted attributes. What XML cannot hold, such as control characters and
/// bytes that are not UTF-8, becomes U+FFFD. Text of more than `most` characters ends in "…".
std::string escaped(std::string_view text, std::size_t most = std::string_view::npos);

std::string base64(std::string_view bytes);

/// Such as "0.25" or "1.5e-7".
std::string number(double value, int digits = 3);

/// With the digits that tell it from its neighbours in a range of this length.
std::string number_in(double value, double length);

}  // namespace jetpinn::report
