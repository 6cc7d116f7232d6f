#include "solve/model_windows.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "jetpinn/error.hpp"
#include "problem/options.hpp"
#include "solve/trained_model.hpp"

namespace jetpinn::solver {
namespace {

using Json = nlohmann::json;

constexpr const char* kPerStage = "per_stage";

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
    json["readout"] = a.readout == network::Readout::PerStage ? kPerStage : "shared";
  }
  return json;
}

template <class Enum>
Enum choice(const problem::Choices<Enum>& choices, const Json& word) {
  return choices.values.at(std::ranges::find(choices.words, word.get<std::string>()) -
                           choices.words.begin());
}

network::Architecture architecture_in(const Json& json) {
  network::Architecture a{.kind = choice(problem::network_kinds(), json.at("kind")),
                          .width = json.at("width"),
                          .depth = json.at("depth"),
                          .activation = choice(problem::activations(), json.at("activation")),
                          .fourier = {.features = json.at("fourier_features")}};
  a.timed = json.value("timed", false);
  if (a.width < 1 || a.depth < 1 || a.fourier.features < 0) throw std::out_of_range("size");
  if (network::is_recurrent(a.kind)) {
    a.epsilon = json.at("epsilon");
    a.gamma = json.at("gamma");
    if (json.at("readout") == kPerStage) a.readout = network::Readout::PerStage;
  }
  return a;
}

problem::Problem window_in(const Json& json, const problem::Problem& whole) {
  std::vector<network::Architecture> architectures;
  for (const Json& network : json.at("networks")) architectures.push_back(architecture_in(network));
  if (architectures.size() != whole.architectures().size()) throw std::out_of_range("networks");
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
  if (windows.empty()) throw InputError(misfit);
  return windows;
}

}  // namespace jetpinn::solver
