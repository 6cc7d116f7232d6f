#include "solve/model_windows.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "jetpinn/error.hpp"
#include "problem/networks.hpp"
#include "problem/options.hpp"
#include "solve/trained_model.hpp"

namespace jetpinn::solver {
namespace {

using Json = nlohmann::json;

Json to_json(const network::Architecture& a) {
  Json json = {{"kind", problem::network_kinds().word(a.kind)},
               {"width", a.width},
               {"depth", a.depth},
               {"activation", problem::activations().word(a.activation)},
               {"fourier_features", a.fourier.features}};
  if (a.timed) json["timed"] = true;
  if (network::is_recurrent(a.kind)) {
    json["epsilon"] = a.epsilon;
    json["gamma"] = a.gamma;
    json["readout"] = problem::readouts().word(a.readout);
  }
  return json;
}

template <class Enum>
Enum choice(const problem::Choices<Enum>& choices, const Json& word) {
  return choices.values.at(std::ranges::find(choices.words, word.get<std::string>()) -
                           choices.words.begin());
}

int size_in(const Json& json, int least, int most) {
  if (!json.is_number_unsigned() || json.get<std::uint64_t>() > static_cast<std::uint64_t>(most) ||
      json.get<int>() < least) {
    throw std::out_of_range("size");
  }
  return json;
}

network::Architecture architecture_in(const Json& json) {
  network::Architecture a{.kind = choice(problem::network_kinds(), json.at("kind")),
                          .width = size_in(json.at("width"), 1, network::kMaxWidth),
                          .depth = size_in(json.at("depth"), 1, network::kMaxDepth),
                          .activation = choice(problem::activations(), json.at("activation")),
                          .fourier = {.features = size_in(json.at("fourier_features"), 0,
                                                          problem::kMaxFourierFeatures)}};
  a.timed = json.value("timed", false);
  if (network::is_recurrent(a.kind)) {
    a.epsilon = json.at("epsilon");
    a.gamma = json.at("gamma");
    a.readout = choice(problem::readouts(), json.at("readout"));
  }
  return a;
}

/// Evaluation finds a point's window by bisection.
bool follow_one_another(const std::vector<problem::Problem>& windows,
                        const problem::Problem& whole) {
  const std::optional<std::size_t> time = time_axis(whole);
  if (!time) return windows.size() == 1;
  double end = whole.axes()[*time].low;
  for (const problem::Problem& window : windows) {
    const problem::Axis& own = window.axes()[*time];
    if (std::fabs(own.low - end) > whole.axes()[*time].slack()) return false;
    end = own.high;
  }
  return !windows.empty();
}

problem::Problem window_in(const Json& json, const problem::Problem& whole) {
  std::vector<network::Architecture> architectures;
  for (const Json& network : json.at("networks")) architectures.push_back(architecture_in(network));
  const auto needs_stages = [](const auto& a) { return a.timed || network::is_recurrent(a.kind); };
  if (architectures.size() != whole.architectures().size() ||
      (whole.stages() == 0 && std::ranges::any_of(architectures, needs_stages))) {
    throw std::out_of_range("networks");
  }
  problem::Problem networks = whole.with_architectures(std::move(architectures));
  const std::optional<std::size_t> time = time_axis(whole);
  if (!time) return networks;
  const double low = json.at("t").at(0);
  const double high = json.at("t").at(1);
  if (low == whole.axes()[*time].low && high == whole.axes()[*time].high) return networks;
  return networks.window(low, high, {});
}

}  // namespace

std::string describe_windows(const std::vector<Window>& windows) {
  Json list;
  for (const Window& window : windows) {
    Json json;
    if (const std::optional<std::size_t> time = time_axis(window.problem)) {
      json["t"] = {window.problem.axes()[*time].low, window.problem.axes()[*time].high};
    }
    for (const network::Architecture& architecture : window.problem.architectures()) {
      json["networks"].push_back(to_json(architecture));
    }
    list.push_back(std::move(json));
  }
  return list.dump();
}

std::vector<problem::Problem> windows_described(const std::string& text,
                                                const problem::Problem& whole,
                                                const std::string& file) {
  const std::string misfit = file + ": the windows do not fit the problem that the file holds";
  std::vector<problem::Problem> windows;
  try {
    for (const Json& json : Json::parse(text)) windows.push_back(window_in(json, whole));
  } catch (const Json::exception&) {
    throw InputError(misfit);
  } catch (const std::out_of_range&) {
    throw InputError(misfit);
  }
  if (!follow_one_another(windows, whole)) throw InputError(misfit);
  return windows;
}

}  // namespace jetpinn::solver
