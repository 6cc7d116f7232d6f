#include "network/embedding.hpp"

#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <numbers>
#include <random>

namespace jetpinn::network {

int embed_inputs(Builder& builder, const NetworkPlan& plan, std::uint64_t seed,
                 std::optional<double> time) {
  using std::numbers::pi;
  const std::size_t inputs = plan.periodic.size();
  std::vector<double> weights;
  std::vector<double> phases;
  const auto add_neuron = [&](const std::vector<double>& row, double phase) {
    weights.insert(weights.end(), row.begin(), row.end());
    phases.push_back(phase);
  };
  const auto add_wave = [&](const std::vector<double>& frequencies) {
    add_neuron(frequencies, pi / 2);
    add_neuron(frequencies, 0);
  };
  const auto along = [&](std::size_t input, double weight) {
    std::vector<double> row(inputs);
    row[input] = weight;
    return row;
  };

  for (std::size_t input = 0; input < inputs; ++input) {
    if (!plan.periodic[input]) add_neuron(along(input, 1), 0);
  }
  if (time) add_neuron(std::vector<double>(inputs), *time);
  const int plain = static_cast<int>(phases.size());
  for (std::size_t input = 0; input < inputs; ++input) {
    if (plan.periodic[input]) add_wave(along(input, pi));
  }
  std::mt19937_64 engine(~seed);  // apart from the initial weights' stream
  boost::random::normal_distribution<double> normal(0, plan.architecture.fourier.scale);
  for (int feature = 0; feature < plan.architecture.fourier.features; ++feature) {
    std::vector<double> frequencies;
    for (const bool periodic : plan.periodic) {
      const double periods = normal(engine);
      frequencies.push_back(pi * (periodic ? std::round(periods) : periods));
    }
    add_wave(frequencies);
  }

  const int width = static_cast<int>(phases.size());
  if (width == plain && !time) return kInputs;
  return builder.embed({width, builder.constants(weights), builder.constants(phases)}, plain);
}

}  // namespace jetpinn::network
