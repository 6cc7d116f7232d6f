#include "solve/training/stored_state.hpp"

#include <algorithm>

#include "problem/networks.hpp"
#include "problem/options.hpp"
#include "solve/training/windows.hpp"

namespace jetpinn::solver {
namespace {

template <class Enum>
void visit_choice(const io::Archive& archive, Enum& value, const problem::Choices<Enum>& choices) {
  std::string word = choices.word(value);
  archive.value(word);
  const auto found = std::ranges::find(choices.words, word);
  archive.require(found != choices.words.end());
  value = choices.values[found - choices.words.begin()];
}

void visit_architecture(const io::Archive& archive, network::Architecture& a) {
  visit_choice(archive["kind"], a.kind, problem::network_kinds());
  archive("width", a.width);
  archive("depth", a.depth);
  visit_choice(archive["activation"], a.activation, problem::activations());
  archive("fourier_features", a.fourier.features);
  archive("fourier_scale", a.fourier.scale);
  archive("epsilon", a.epsilon);
  archive("gamma", a.gamma);
  visit_choice(archive["readout"], a.readout, problem::readouts());
  archive("timed", a.timed);
  archive("frequency", a.frequency);
  archive("free_size", a.free_size);
  archive("free_activation", a.free_activation);
  archive.require(a.width > 0 && a.width <= network::kMaxWidth && a.depth > 0 &&
                  a.depth <= network::kMaxDepth && a.fourier.features >= 0 &&
                  a.fourier.features <= problem::kMaxFourierFeatures);
}

}  // namespace

void visit_networks(const io::Archive& archive, problem::Problem& problem) {
  std::vector<network::Architecture> architectures = problem.architectures();
  for (std::size_t k = 0; k < architectures.size(); ++k) {
    visit_architecture(archive["networks"][k], architectures[k]);
  }
  if (archive.is_reading()) problem = problem.with_architectures(std::move(architectures));
}

void visit_window(const io::Archive& archive, Window& window, const problem::Problem& whole,
                  const Window* previous) {
  std::optional<double> end;
  if (previous != nullptr || ends_before(window.problem, whole)) end = time_of(window.problem).high;
  archive("end", end);
  if (archive.is_reading()) window.problem = end ? window_after(whole, previous, *end) : whole;
  visit_networks(archive, window.problem);
  archive.sized("parameters", window.parameters, window.problem.model().parameter_count);
}

void visit_windows(const io::Archive& archive, std::vector<Window>& windows,
                   const problem::Problem& whole) {
  windows.resize(archive.count(windows.size()), {whole, {}});
  for (std::size_t k = 0; k < windows.size(); ++k) {
    visit_window(archive[k], windows[k], whole, k > 0 ? &windows[k - 1] : nullptr);
  }
}

void visit_optimizer(const io::Archive& archive, ir::Optimizer& optimizer) {
  visit_choice(archive, optimizer, problem::optimizers());
}

}  // namespace jetpinn::solver
