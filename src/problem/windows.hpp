#pragma once

// A later window starts from the one before it. One term then holds the *ties*: at the window's
// first time, each evolving field and its lower time derivatives equal the values so far. Ties are
// on the fields themselves, so a definition that builds a condition in stays continuous.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "problem/statement.hpp"

namespace jetpinn::problem {

/// Holds the ties of a problem that asks for windows, but has no term at the first time alone.
inline constexpr std::string_view kContinuityTerm = "continuity";

struct Tie {
  int field = 0;
  int order = 0;     // in time
  std::string text;  // as a quantity
};

std::optional<std::string> why_no_windows(const Statement& statement);

/// The requirement that gives its name and weight to the ties: the first at the first time.
std::optional<std::size_t> start_requirement(const Statement& statement);
bool needs_continuity_term(const Statement& statement);

std::vector<Tie> ties_of(const Statement& statement);

}  // namespace jetpinn::problem
