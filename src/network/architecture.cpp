#include "network/architecture.hpp"

#include <algorithm>
#include <cmath>

#include "network/builder.hpp"
#include "network/embedding.hpp"
#include "network/recurrent.hpp"

namespace jetpinn::network {
namespace {

double glorot(int fan_in, int width) { return std::sqrt(2.0 / (fan_in + width)); }

int hidden_layer(Builder& builder, const Architecture& a, const std::string& name, int operand,
                 Spread spread) {
  return builder.dense(builder.affine(name, a.width, builder.width_of(operand), spread), {operand},
                       a.activation);
}

int mlp(Builder& builder, const Architecture& a, int inputs) {
  constexpr double kBiasSpread = 0.3;
  int hidden = inputs;
  for (int layer = 0; layer < a.depth; ++layer) {
    Spread spread{glorot(builder.width_of(hidden), a.width), a.frequency ? kBiasSpread : 0};
    if (layer == 0) spread.weights *= a.frequency.value_or(1);
    hidden = hidden_layer(builder, a, "hidden" + std::to_string(layer), hidden, spread);
  }
  return hidden;
}

int gated(Builder& builder, const Architecture& a, int inputs) {
  // Under Glorot's rule the layers that read the inputs would start nearly linear, and all through
  // the origin. These bend across the domain, while the gates start gentle.
  const Spread bent{1 / std::sqrt(builder.width_of(inputs)), 0.5};
  const Spread gentle{glorot(a.width, a.width) / 2, 0};
  const int u = hidden_layer(builder, a, "encoder_u", inputs, bent);
  const int v = hidden_layer(builder, a, "encoder_v", inputs, bent);
  int hidden = hidden_layer(builder, a, "hidden0", inputs, bent);
  for (int layer = 0; layer < a.depth; ++layer) {
    const int gate = hidden_layer(builder, a, "gate" + std::to_string(layer), hidden, gentle);
    hidden = builder.blend(gate, u, v);
  }
  return hidden;
}

void output_at_every_stage(Builder& builder, int value, int stages) {
  if (stages == 1) return builder.add_output(value);
  for (int stage = 0; stage < stages; ++stage) builder.add_output(builder.add(1, {value}));
}

void add_network(Builder& builder, const NetworkPlan& plan, int stages, std::uint64_t seed) {
  const Architecture& a = plan.architecture;
  const int inputs = embed_inputs(builder, plan, seed);
  if (is_recurrent(a.kind)) return unroll_recurrent(builder, plan, inputs, stages);

  const int hidden = a.kind == Kind::Gated ? gated(builder, a, inputs) : mlp(builder, a, inputs);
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

Architecture default_architecture(Kind kind, int stages, bool grows) {
  Architecture a{.kind = kind, .free_size = true, .free_activation = true};
  if (is_recurrent(kind)) {
    a.width = grows ? 16 : 32;
    a.depth = 2;
    a.epsilon = std::min(1.0, 9.0 / stages);
  } else if (grows) {
    a.width = 12;
    a.depth = 5;
  }
  return a;
}

ir::Model build_model(const ModelPlan& plan) {
  Builder builder;
  for (std::size_t k = 0; k < plan.networks.size(); ++k) {
    builder.begin_network(static_cast<int>(plan.networks[k].periodic.size()),
                          plan.networks.size() > 1 ? "network." + std::to_string(k) + "." : "");
    add_network(builder, plan.networks[k], plan.stages, plan.seed + k);
  }
  if (plan.unknowns > 0) add_unknowns(builder, plan.unknowns, plan.stages);
  return builder.finish();
}

}  // namespace jetpinn::network
