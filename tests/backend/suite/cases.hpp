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

struct NamedActivation {
  const char* name;
  math::Activation activation;
};

inline constexpr NamedActivation kActivations[] = {{"tanh", math::Activation::Tanh},
                                                   {"sin", math::Activation::Sin},
                                                   {"silu", math::Activation::Silu}};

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
/// Unlike those that training starts from, they have nonzero biases and unknowns, stages that
/// differ, and no saturated neurons.
Vector random_parameters(const ir::Model& model);

/// Random directions of these rising orders, and perhaps a sum with random weights and drift.
struct Derivatives {
  std::vector<int> orders = {};
  bool sum = false;
};

enum class Staging {
  None,   // one stage, which reads all of the outputs
  Apart,  // the model's stages, with two columns each
  Mixed,  // likewise, and a random mixing matrix
};

/// A term's results are each component of each output, and then one that combines them.
struct TermShape {
  std::vector<int> networks;  // one for each evaluation, each at a site of its own
  Derivatives derivatives;
  std::size_t points = 0;
  int batches = 1;
  Staging staging = Staging::None;
};

struct NetworkShape {
  network::Architecture architecture;
  int inputs = 2;
  int outputs = 1;   // at each stage
  int periodic = 0;  // how many of the inputs, from the first
  bool steady = false;
};

struct ModelShape {
  int stages = 1;
  int unknowns = 0;  // their network follows the others
};

Case make_case(std::string name, const std::vector<NetworkShape>& networks,
               const std::vector<TermShape>& terms, ModelShape whole = {});

/// Two layers, with a step and a damping that no other factor can be mistaken for.
network::Architecture recurrent(network::Kind kind, int width);

/// Some of everything: an antisymmetric RNN on a periodic input, a steady network, two unknowns,
/// and terms of each staging.
Case staged_medley(std::string name);

}  // namespace jetpinn::backend::suite
