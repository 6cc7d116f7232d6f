#include "network/initialization.hpp"

#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_real_distribution.hpp>
#include <random>

namespace jetpinn::network {

std::vector<double> initial_parameters(const ir::Model& model, std::uint64_t seed) {
  using Start = ir::Tensor::Start;
  std::mt19937_64 engine(seed);
  // Unlike the standard library's, Boost's distributions are the same with every compiler.
  boost::random::normal_distribution<double> normal;
  const boost::random::uniform_real_distribution<double> input(-1, 1);
  std::vector<double> parameters(model.parameter_count);
  for (std::size_t k = 0; k < model.tensors.size(); ++k) {
    const ir::Tensor& tensor = model.tensors[k];
    double* entries = parameters.data() + tensor.first;
    for (int i = 0; i < tensor.size(); ++i) {
      if (tensor.start == Start::Centred) {
        const ir::Tensor& weights = model.tensors[k - 1];
        const double* row = parameters.data() + weights.first + i * weights.shape[1];
        for (int j = 0; j < weights.shape[1]; ++j) entries[i] -= row[j] * input(engine);
      } else if (tensor.start == Start::Repeated && i >= tensor.period) {
        entries[i] = entries[i - tensor.period];
      } else if (tensor.deviation > 0) {
        entries[i] = tensor.deviation * normal(engine);
      }
    }
  }
  return parameters;
}

void level_outputs(const ir::Model& model, double level, std::vector<double>& parameters) {
  constexpr double kShrink = 0.1;
  for (const ir::Tensor& tensor : model.tensors) {
    for (int i = tensor.first; tensor.is_output && i < tensor.first + tensor.size(); ++i) {
      parameters[i] = tensor.is_weight ? kShrink * parameters[i] : level;
    }
  }
}

}  // namespace jetpinn::network
