#include "solve/warm_start_network.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <span>

#include "jetpinn/error.hpp"
#include "problem/statement.hpp"
#include "solve/trained_model.hpp"

namespace jetpinn::solver {
namespace {

using problem::Axis;

constexpr double kRounding = 1e-9;

/// What a first layer reads: slopes · (the scaled inputs) + phase, or the sine of that.
struct Feature {
  std::vector<double> slopes;
  double phase = 0;
  bool is_sine = false;
};

/// One of the source's features, as factor · (one of the target's) + offset.
struct Match {
  std::size_t feature = 0;
  double factor = 1;
  double offset = 0;
};

/// One network of a window.
class Side {
 public:
  Side(const Window& window, int index)
      : window_(window),
        model_(window.problem.model()),
        network_(model_.networks[index]),
        role_(window.problem.statement().networks[index]),
        prefix_(fmt::format("network.{}.", index)) {}

  const ir::Tensor& tensor(const std::string& layer_and_part) const {
    const auto found =
        std::ranges::find(model_.tensors, prefix_ + layer_and_part, &ir::Tensor::name);
    if (found == model_.tensors.end()) refuse_start("its networks have other layers");
    return *found;
  }

  std::vector<std::string> tensor_names() const {
    std::vector<std::string> names;
    for (const ir::Tensor& each : model_.tensors) {
      if (each.name.starts_with(prefix_)) names.push_back(each.name.substr(prefix_.size()));
    }
    return names;
  }

  bool reads_features(const ir::Tensor& weights) const {
    return std::ranges::any_of(network_.operations, [&](const ir::Operation& operation) {
      if (operation.kind != math::StepKind::Dense || operation.weights != weights.first)
        return false;
      const int value = operation.operands.front();
      return value == 0 || network_.operations[value - 1].kind == math::StepKind::Embed;
    });
  }

  /// A network without any reads one column of zeros, which has no name.
  std::vector<Axis> inputs() const {
    std::vector<Axis> axes;
    for (const int input : role_.inputs) {
      const Axis& axis = window_.problem.axes()[input];
      if (!axis.is_time() || window_.problem.stages() == 0) axes.push_back(axis);
    }
    if (axes.empty()) axes.push_back({"", -1, 1});
    return axes;
  }

  std::vector<Feature> features() const {
    const auto count = static_cast<std::size_t>(network_.inputs);
    const ir::Operation& first = network_.operations.front();
    const bool is_embedded = first.kind == math::StepKind::Embed;
    std::vector<Feature> all(is_embedded ? first.width : count, {std::vector<double>(count)});
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (!is_embedded) {
        all[k].slopes[k] = 1;
        continue;
      }
      const std::vector<double>& constants = constants_of(window_);
      std::copy_n(&constants[first.weights - model_.parameter_count + k * count], count,
                  all[k].slopes.begin());
      all[k].phase = constants[first.bias - model_.parameter_count + k];
      all[k].is_sine = static_cast<int>(k) >= first.plain;
    }
    return all;
  }

  const problem::FieldScale& scale_of(std::size_t output) const {
    return window_.problem.field_scales()[role_.fields[output]];
  }

 private:
  const Window& window_;
  const ir::Model& model_;
  const ir::Network& network_;
  const problem::NetworkRole& role_;
  std::string prefix_;
};

/// The same function of the physical point, in terms of other inputs.
Feature in_terms_of(const std::vector<Axis>& ours, const Feature& feature,
                    const std::vector<Axis>& theirs) {
  Feature result{std::vector<double>(ours.size()), feature.phase, feature.is_sine};
  for (std::size_t k = 0; k < theirs.size(); ++k) {
    const auto axis = std::ranges::find(ours, theirs[k].name, &Axis::name);
    if (axis == ours.end()) {
      refuse_start(
          fmt::format("its network has the input '{}', which this one lacks", theirs[k].name));
    }
    if (axis->logarithmic != theirs[k].logarithmic) {
      refuse_start(fmt::format("only one of the two has '{}' on a log scale", axis->name));
    }
    const double stretch = axis->half_length() / theirs[k].half_length();
    result.slopes[axis - ours.begin()] = feature.slopes[k] * stretch;
    result.phase += feature.slopes[k] * (theirs[k].scaled(axis->low) + stretch);
  }
  return result;
}

std::optional<Match> match(const Feature& theirs, const Feature& ours, std::size_t index) {
  if (theirs.is_sine != ours.is_sine) return std::nullopt;
  // A plain feature is one input or, without a slope, a stage's time.
  const auto input = std::ranges::find(ours.slopes, 1.0);
  const bool is_input = !ours.is_sine && input != ours.slopes.end();
  const double factor = is_input ? theirs.slopes[input - ours.slopes.begin()] : 1;
  const double offset = theirs.phase - factor * ours.phase;
  const auto is_alike = [&](double a, double b) {
    return std::abs(a - factor * b) <= kRounding * std::abs(a);
  };
  if (factor == 0 || !std::ranges::equal(theirs.slopes, ours.slopes, is_alike)) return std::nullopt;
  if (is_input) return Match{index, factor, offset};
  if (std::abs(std::remainder(offset, 2 * std::numbers::pi)) > kRounding) return std::nullopt;
  return Match{index};
}

std::vector<Match> match_features(const Side& source, const Side& target) {
  const std::vector<Feature> ours = target.features();
  std::vector<Match> matches;
  for (const Feature& feature : source.features()) {
    const Feature theirs = in_terms_of(target.inputs(), feature, source.inputs());
    std::optional<Match> found;
    for (std::size_t k = 0; k < ours.size() && !found; ++k) found = match(theirs, ours[k], k);
    if (!found) {
      refuse_start(
          "periodic axes and Fourier features carry over only with the same axes, bounds and "
          "windows, and Fourier features only with the same seed");
    }
    matches.push_back(*found);
  }
  return matches;
}

/// A weight matrix with its biases.
template <class Number>
struct Layer {
  Layer(const Side& side, const std::string& name, Number* parameters)
      : rows(side.tensor(name + "weight").shape.front()),
        columns(side.tensor(name + "weight").shape.back()),
        weights(parameters + side.tensor(name + "weight").first),
        biases(parameters + side.tensor(name + "bias").first) {}

  std::span<Number> row(std::size_t index) const { return {weights + index * columns, columns}; }

  std::size_t rows;
  std::size_t columns;
  Number* weights;
  Number* biases;
};

void carry_first_layer(const Layer<const double>& from, const Layer<double>& to,
                       const std::vector<Match>& matches) {
  for (std::size_t row = 0; row < to.rows; ++row) {
    std::ranges::fill(to.row(row), 0);
    to.biases[row] = from.biases[row];
    for (std::size_t k = 0; k < matches.size(); ++k) {
      to.row(row)[matches[k].feature] += from.row(row)[k] * matches[k].factor;
      to.biases[row] += from.row(row)[k] * matches[k].offset;
    }
  }
}

void carry_output(const Layer<const double>& from, std::size_t from_row,
                  const problem::FieldScale& theirs, const Layer<double>& to, std::size_t to_row,
                  const problem::FieldScale& ours) {
  const double ratio = theirs.scale / ours.scale;
  std::ranges::transform(from.row(from_row), to.row(to_row).begin(),
                         [ratio](double weight) { return ratio * weight; });
  to.biases[to_row] = ratio * from.biases[from_row] + (theirs.shift - ours.shift) / ours.scale;
}

void check_time_step(const problem::Problem& from, const problem::Problem& to) {
  if (to.stages() == 0) return;
  const Axis& theirs = from.axes()[*time_axis(from)];
  const Axis& ours = to.axes()[*time_axis(to)];
  if (ours.snapped(theirs.low) == ours.low && ours.snapped(theirs.high) == ours.high) return;
  refuse_start(fmt::format("its time step is from {} to {}, and this one from {} to {}", theirs.low,
                           theirs.high, ours.low, ours.high));
}

}  // namespace

void refuse_start(const std::string& cause) {
  throw InputError("cannot start from the earlier solution: " + cause);
}

std::vector<std::string> fields_of(const problem::Problem& problem, int network) {
  std::vector<std::string> names;
  for (const int field : problem.statement().networks[network].fields) {
    names.push_back(problem.fields()[field]);
  }
  return names;
}

void carry_network(const Window& from, int source, Window& to, int target) {
  check_time_step(from.problem, to.problem);
  const Side theirs(from, source);
  const Side ours(to, target);
  const auto layers = [&](const std::string& name) {
    return std::pair(Layer(theirs, name, from.parameters.data()),
                     Layer(ours, name, to.parameters.data()));
  };
  std::set<std::string> first_layers;
  for (const std::string& name : ours.tensor_names()) {
    const ir::Tensor& tensor = ours.tensor(name);
    if (ours.reads_features(tensor)) {
      first_layers.insert(name.substr(0, name.rfind('.') + 1));
    } else if (!tensor.is_output) {
      std::copy_n(&from.parameters[theirs.tensor(name).first], tensor.size(),
                  &to.parameters[tensor.first]);
    }
  }
  const std::vector<Match> matches = match_features(theirs, ours);
  for (const std::string& name : first_layers) {
    const auto both = layers(name);
    carry_first_layer(both.first, both.second, matches);
  }

  // The output rows are [stage][field], or the same at every stage.
  const std::vector<std::string> their_fields = fields_of(from.problem, source);
  const std::vector<std::string> our_fields = fields_of(to.problem, target);
  const auto output = layers("output.");
  const std::size_t their_stages = output.first.rows / their_fields.size();
  if (their_stages > output.second.rows / our_fields.size()) {
    refuse_start("its network has the input 't', which this one lacks");
  }
  for (std::size_t row = 0; row < output.second.rows; ++row) {
    const std::size_t field = row % our_fields.size();
    const std::size_t same =
        std::ranges::find(their_fields, our_fields[field]) - their_fields.begin();
    if (same == their_fields.size()) continue;
    const std::size_t stage = row / our_fields.size() % their_stages;
    carry_output(output.first, stage * their_fields.size() + same, theirs.scale_of(same),
                 output.second, row, ours.scale_of(field));
  }
}

}  // namespace jetpinn::solver
