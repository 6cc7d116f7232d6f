#pragma once

#include <string>
#include <vector>

#include "jetpinn/error.hpp"
#include "problem/problem.hpp"

namespace jetpinn::problem {

/// Nine lines; more may follow.
inline const std::string kHeat = R"toml(fields = ["u"]
equations = ["u_t = u_xx"]
conditions = [
  { on = "t = 0", equations = "u = sin(pi*x)" },
  { on = "boundary", equations = "u = 0" },
]
[domain]
x = [0, 1]
t = [0, 2]
)toml";

inline Problem read(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return Problem({text, "cases/p.toml", overrides});
}

/// The message that the problem is refused with.
inline std::string refusal(const std::string& text,
                           const std::vector<std::string>& overrides = {}) {
  try {
    read(text, overrides);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace jetpinn::problem
