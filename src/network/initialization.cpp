#include "network/initialization.hpp"

#include <boost/random/normal_distribution.hpp>
#include <random>

namespace jetpinn::network {

std::vector<double> initial_parameters(const ir::Model& model, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  // Unlike the standard library's, Boost's distribution is the same with every compiler.
  boost::random::normal_distribution<double> normal;
  std::vector<double> parameters(model.parameter_count);
  for (const ir::Operation& layer : ir::dense_layers(model)) {
    for (int i = 0; i < layer.width * layer.fan_in; ++i) {
      parameters[layer.weights + i] = layer.weight_deviation * normal(engine);
    }
    for (int i = 0; layer.bias_deviation > 0 && i < layer.width; ++i) {
      parameters[layer.bias + i] = layer.bias_deviation * normal(engine);
    }
  }
  return parameters;
}

void level_outputs(const ir::Model& model, double level, std::vector<double>& parameters) {
  constexpr double kShrink = 0.1;
  for (const ir::Network& network : model.networks) {
    const ir::Operation& output = network.operations.back();
    for (int i = 0; i < output.width * output.fan_in; ++i)
      parameters[output.weights + i] *= kShrink;
    for (int i = 0; i < output.width; ++i) parameters[output.bias + i] = level;
  }
}

}  // namespace jetpinn::network
