#include "network/initialization.hpp"

#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <random>

namespace jetpinn::network {

std::vector<double> initial_parameters(const ir::Model& model, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  // Unlike the standard library's, Boost's distribution is the same with every compiler.
  boost::random::normal_distribution<double> normal;
  std::vector<double> parameters(model.parameter_count);
  for (const ir::Operation& layer : ir::dense_layers(model)) {
    const double deviation = std::sqrt(2.0 / (layer.fan_in + layer.width));
    for (int i = 0; i < layer.width * layer.fan_in; ++i) {
      parameters[layer.weights + i] = deviation * normal(engine);
    }
  }
  return parameters;
}

}  // namespace jetpinn::network
