#pragma once

// Models built by hand, which reach layouts and shapes that no problem file does.

#include <cstdint>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "network/architecture.hpp"

namespace jetpinn::backend::suite {

using Vector = std::vector<double>;

/// The vectors that `load` reserves.
inline constexpr VectorId kParameters = 0;
inline constexpr VectorId kGradient = 1;
inline constexpr VectorId kMean = 2;
inline constexpr VectorId kMeanSquare = 3;
inline constexpr VectorId kVectorCount = 4;

struct Case {
  std::string name;
  ir::Model model = {};
  std::vector<ir::Points> points = {};  // by term
  Vector parameters = {};
};

void load(Backend& backend, const Case& problem);

/// Uniform in [-1, 1].
Vector random_vector(std::size_t size, std::uint64_t seed);
ir::Points random_points(const ir::Term& term, std::size_t count, int batches = 1,
                         std::uint64_t seed = 0);
/// Unlike those that training starts from, they have nonzero biases.
Vector random_parameters(const ir::Model& model);

/// Random directions of these rising orders, and perhaps a sum with random weights and drift.
struct Derivatives {
  std::vector<int> orders = {};
  bool sum = false;
};

/// A term's results are each component of each output, and then one that mixes them.
struct TermShape {
  std::vector<int> networks;  // one for each evaluation, each at a site of its own
  Derivatives derivatives;
  std::size_t points = 0;
  int batches = 1;
};

struct NetworkShape {
  network::Architecture architecture;
  int inputs = 2;
  int outputs = 1;
};

Case make_case(std::string name, const std::vector<NetworkShape>& networks,
               const std::vector<TermShape>& terms);

}  // namespace jetpinn::backend::suite
