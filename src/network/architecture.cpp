#include "network/architecture.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "network/builder.hpp"
#include "network/embedding.hpp"
#include "network/recurrent.hpp"

namespace jetpinn::network {
namespace {

double glorot(int fan_in, int width) { return std::sqrt(2.0 / (fan_in + width)); }

/// The hidden layers of an MLP or a gated network. Applied again, they share their weights.
class HiddenLayers {
 public:
  HiddenLayers(Builder& builder, const Architecture& architecture)
      : builder_(builder), a_(architecture) {}

  int apply(int inputs) { return a_.kind == Kind::Gated ? gated(inputs) : mlp(inputs); }

 private:
  int layer(const std::string& name, int operand, Spread spread) {
    if (!affines_.contains(name)) {
      affines_[name] = builder_.affine(name, a_.width, builder_.width_of(operand), spread);
    }
    return builder_.dense(affines_[name], {operand}, a_.activation);
  }

  int mlp(int inputs) {
    constexpr double kBiasSpread = 0.3;
    int hidden = inputs;
    for (int index = 0; index < a_.depth; ++index) {
      Spread spread{glorot(builder_.width_of(hidden), a_.width), a_.frequency ? kBiasSpread : 0};
      if (index == 0) spread.weights *= a_.frequency.value_or(1);
      hidden = layer("hidden" + std::to_string(index), hidden, spread);
    }
    return hidden;
  }

  int gated(int inputs) {
    // Under Glorot's rule the layers that read the inputs would start nearly linear, and all
    // through the origin. These bend across the domain, while the gates start gentle.
    const Spread bent{1 / std::sqrt(builder_.width_of(inputs)), 0.5};
    const Spread gentle{glorot(a_.width, a_.width) / 2, 0};
    const int u = layer("encoder_u", inputs, bent);
    const int v = layer("encoder_v", inputs, bent);
    int hidden = layer("hidden0", inputs, bent);
    for (int index = 0; index < a_.depth; ++index) {
      hidden = builder_.blend(layer("gate" + std::to_string(index), hidden, gentle), u, v);
    }
    return hidden;
  }

  Builder& builder_;
  const Architecture& a_;
  std::map<std::string, Affine> affines_;
};

void add_timed_network(Builder& builder, const NetworkPlan& plan, const std::vector<double>& times,
                       std::uint64_t seed) {
  const Architecture& a = plan.architecture;
  HiddenLayers layers(builder, a);
  std::optional<Affine> output;
  for (const double time : times) {
    const int hidden = layers.apply(embed_inputs(builder, plan, seed, time));
    if (!output) output = builder.readout(plan.fields, 1, a.width, glorot(a.width, plan.fields));
    builder.add_output(builder.dense(*output, {hidden}, math::Activation::None));
  }
}

void output_at_every_stage(Builder& builder, int value, int stages) {
  if (stages == 1) return builder.add_output(value);
  for (int stage = 0; stage < stages; ++stage) builder.add_output(builder.add(1, {value}));
}

void add_network(Builder& builder, const NetworkPlan& plan, int stages, std::uint64_t seed) {
  const Architecture& a = plan.architecture;
  const int inputs = embed_inputs(builder, plan, seed);
  if (is_recurrent(a.kind)) return unroll_recurrent(builder, plan, inputs, stages);

  const int hidden = HiddenLayers(builder, a).apply(inputs);
  const int own_stages = plan.steady ? 1 : stages;
  // Stages that start alike are a solution that is smooth in time.
  const Affine output =
      builder.readout(plan.fields, own_stages, a.width, glorot(a.width, plan.fields * own_stages));
  output_at_every_stage(builder, builder.dense(output, {hidden}, math::Activation::None),
                        stages / own_stages);
}

void add_unknowns(Builder& builder, int count, int stages) {
  builder.begin_network(1, "");
  const Affine constant{count, builder.constants(std::vector<double>(count)),
                        builder.tensor("unknowns", "bias", {count}, 0).first};
  output_at_every_stage(builder, builder.dense(constant, {kInputs}, math::Activation::None),
                        stages);
}

}  // namespace

Architecture default_architecture(Kind kind, int stages, bool grows, int axes) {
  // Each row of a timed network's Jacobian takes a reverse pass through every stage.
  constexpr int kMostTimedStages = 201;
  Architecture a{.kind = kind, .free_size = true, .free_activation = true};
  if (is_recurrent(kind)) {
    a.width = grows ? 16 : 32;
    a.depth = 2;
    a.epsilon = std::min(1.0, 9.0 / stages);
  } else if (grows && stages > kMostTimedStages) {
    a.width = 32;
    a.depth = 4;
  } else if (grows) {
    a.width = axes > 1 ? 12 : 10;
    a.depth = axes > 1 ? 5 : 4;
    a.timed = stages > 1;
  }
  return a;
}

ir::Model build_model(const ModelPlan& plan) {
  Builder builder;
  for (std::size_t k = 0; k < plan.networks.size(); ++k) {
    builder.begin_network(static_cast<int>(plan.networks[k].periodic.size()),
                          plan.networks.size() > 1 ? "network." + std::to_string(k) + "." : "");
    if (plan.networks[k].architecture.timed) {
      add_timed_network(builder, plan.networks[k], plan.stage_times, plan.seed + k);
    } else {
      add_network(builder, plan.networks[k], plan.stages, plan.seed + k);
    }
  }
  if (plan.unknowns > 0) add_unknowns(builder, plan.unknowns, plan.stages);
  return builder.finish();
}

}  // namespace jetpinn::network
