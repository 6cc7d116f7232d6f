#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "problem/terms.hpp"

namespace jetpinn::problem {

std::string describe_terms(const Statement& statement, const std::vector<Term>& terms);

// The wording that all of a description shares.

std::string line(std::string_view heading, std::string_view text);
std::string counted(std::size_t count, std::string_view noun);
std::string joined(const Words& words);

}  // namespace jetpinn::problem
