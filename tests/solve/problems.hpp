#pragma once

// Problems that train in milliseconds.

#include <cmath>
#include <filesystem>
#include <string>

#include "tests/io/scratch.hpp"

namespace jetpinn::test {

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

/// An L-shaped plate that cools in two discrete steps, with its files.
inline std::filesystem::path write_plate_problem(const Scratch& scratch) {
  scratch.write("outline.csv", "x,y\n0,0\n2,0\n2,0.5\n1,0.5\n1,1\n0,1\n");
  scratch.write("k.csv", "x,k\n0,0.01\n1,0.03\n2,0.02\n");
  return scratch.write("plate.toml", R"toml(fields = ["T"]
region = "polygon('outline.csv')"
equations = ["T_t = k*laplace(T)"]
conditions = [
  { on = "t = 0", equations = "T = 300 + 20*x*y" },
  { on = "boundary", equations = "dn(T) = 0" },
]

[domain]
x = [0, 2]
y = [0, 1]
t = [0, 4]

[tables]
k = "k.csv"

[time]
stages = 2
windows = 2

[network]
width = 4
depth = 1
fourier = { features = 2, scale = 1 }

[sampling]
interior = 32
boundary = 16

[[train]]
optimizer = "adam"
learning_rate = 0.02
steps = 20
)toml");
}

/// A decay rate from noisy readings, for a family of amplitudes. The true rate is 2.
inline std::filesystem::path write_decay_problem(const Scratch& scratch) {
  std::string csv = "u,site,a,t\n";
  for (int row = 0; row < 60; ++row) {
    const double t = row / 59.0;
    const double a = 1 + row % 4;
    const double u = a * std::exp(-2 * t) + 0.01 * std::sin(row * row);
    csv += std::to_string(u) + ",roof," + std::to_string(a) + "," + std::to_string(t) + "\n";
  }
  scratch.write("readings.csv", csv);
  return scratch.write("decay.toml", R"toml(fields = ["u"]
equations = ["u_t = -rate*u"]
conditions = [{ on = "t = 0", equations = "u = a" }]
data = [{ file = "readings.csv", sigma = { u = 0.01 } }]
domain = { t = [0, 1] }
parameters = { a = [1, 4, "log"] }
unknowns = { rate = { start = 1, range = [0, 10] } }
network = { width = 6, depth = 2 }
train = [{ optimizer = "lm", steps = 60 }]
)toml");
}

}  // namespace jetpinn::test
