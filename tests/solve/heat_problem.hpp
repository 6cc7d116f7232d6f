#pragma once

#include <string>

namespace jetpinn::test {

/// Trains in milliseconds.
inline const std::string kHeatProblem = R"toml(fields = ["u"]
equations = ["u_t = 0.1*u_xx"]
conditions = [
  { name = "start", on = "t = 0", equations = "u = sin(pi*x)" },
  { name = "=ends, both", on = "boundary", equations = "u = 0" },
]

[domain]
x = [0, 1]
t = [0, 2]

[network]
width = 6
depth = 2

[sampling]
interior = 64
boundary = 16

[[train]]
optimizer = "adam"
steps = 20
)toml";

}  // namespace jetpinn::test
