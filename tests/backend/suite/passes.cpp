// Residuals, losses and gradients.

#include <algorithm>
#include <cmath>

#include "tests/backend/suite/comparison.hpp"

namespace jetpinn::backend::suite {
namespace {

using math::Activation;
using network::Kind;

Case three_terms() {
  return make_case("three terms", {{{Kind::Gated, 7, 2}}},
                   {{{0}, {{1, 1}, true}, 131}, {{0}, {}, 17}, {{0}, {{2}}, 40}});
}

void expect_every_layout(const Candidate& candidate, Kind kind) {
  const std::vector<Derivatives> layouts = {{},
                                            {{1}},
                                            {{2}},
                                            {{3}},
                                            {{4}},
                                            {{1}, true},
                                            {{1, 1, 1}, true},
                                            {{1, 1, 2, 2, 3, 3, 4, 4}},
                                            {{1, 1, 2, 3, 4}, true}};
  std::vector<TermShape> terms;
  terms.reserve(layouts.size());
  for (const Derivatives& layout : layouts) terms.push_back({{0}, layout, 17});
  for (const NamedActivation& named : kActivations) {
    expect_like_reference(candidate,
                          make_case(named.name, {{{kind, 7, 2, named.activation}, 3}}, terms));
  }
}

TEST_P(BackendSuite, EveryLayoutInAnMlp) { expect_every_layout(GetParam(), Kind::Mlp); }

TEST_P(BackendSuite, EveryLayoutInAGatedNetwork) { expect_every_layout(GetParam(), Kind::Gated); }

TEST_P(BackendSuite, ActivationsAtLargeInputs) {
  for (const NamedActivation& named : kActivations) {
    Case problem = make_case(named.name, {{{Kind::Mlp, 21, 1, named.activation}}},
                             {{{0}, {{1, 4}, true}, 17}});
    // exp overflows beyond 89 in float and 710 in double. A sine's phase would lose its digits.
    const double largest = named.activation == Activation::Sin ? 50 : 800;
    const int bias = problem.model.networks[0].operations[0].bias;
    for (int i = 0; i < 16; ++i) problem.parameters[bias + i] = largest * std::pow(-0.7, i);
    problem.parameters[bias + 16] = -largest;
    expect_like_reference(GetParam(), problem);
  }
}

TEST_P(BackendSuite, AwkwardSizes) {
  const Derivatives laplacian{{1, 1}, true};
  const Case cases[] = {
      make_case("width 1", {{{Kind::Mlp, 1, 3}, 1}}, {{{0}, {{2}}, 131}}),
      make_case("gated width 1", {{{Kind::Gated, 1, 1}, 2, 2}}, {{{0}, laplacian, 17}}),
      make_case("one point", {{{Kind::Mlp, 21, 2}}}, {{{0}, {{1, 2}}, 1}}),
      make_case("597 points", {{{Kind::Mlp, 21, 2}, 3}}, {{{0}, laplacian, 597}}),
      make_case("5003 points", {{{Kind::Mlp, 3, 2}}}, {{{0}, {{2}}, 5003}, {{0}, {}, 2051}}),
      make_case("width 37", {{{Kind::Gated, 37, 2}, 4, 3}}, {{{0}, {{1, 3}}, 17}}),
      make_case("width 131", {{{Kind::Mlp, 131, 2}, 5, 2}}, {{{0}, laplacian, 17}, {{0}, {}, 37}}),
      make_case("beyond shared memory", {{{Kind::Mlp, 251, 2}}}, {{{0}, {{1}}, 5}}),
      make_case("width 523", {{{Kind::Mlp, 523, 1}}}, {{{0}, {{1}}, 17}}),
      make_case("six inputs", {{{Kind::Mlp, 7, 2}, 6}}, {{{0}, {{1, 1, 1, 1, 1, 1}, true}, 131}}),
      make_case("more outputs than neurons", {{{Kind::Mlp, 3, 2}, 2, 9}}, {{{0}, {{1}}, 17}}),
      make_case("deep", {{{Kind::Mlp, 20, 8}}}, {{{0}, {{1}, true}, 37}}),
      make_case("deep gated", {{{Kind::Gated, 7, 5}}}, {{{0}, {{2}}, 37}}),
  };
  for (const Case& problem : cases) expect_like_reference(GetParam(), problem);
}

TEST_P(BackendSuite, SeveralNetworksAndEvaluations) {
  const std::vector<NetworkShape> networks = {{{Kind::Mlp, 21, 2, Activation::Silu}, 3, 2},
                                              {{Kind::Gated, 7, 2, Activation::Sin}, 1}};
  Case problem = make_case(
      "two networks", networks,
      {{{0, 1}, {{1, 2}, true}, 37}, {{1, 0, 1}, {{1}}, 17}, {{0, 0}, {}, 131}, {{1}, {{3}}, 17}});
  // The first term's networks share a column, and the second's layouts differ in size.
  problem.model.terms[0].evaluations[1].first_column = 1;
  problem.model.terms[1].evaluations[1].layout.directions[0].order = 3;
  expect_like_reference(GetParam(), problem);
}

TEST_P(BackendSuite, PeriodicAndFourierEmbeddings) {
  const auto with_waves = [](Kind kind, int features) {
    return network::Architecture{.kind = kind, .width = 5, .depth = 2, .fourier = {features, 0.6}};
  };
  const std::vector<TermShape> terms = {
      {{0}, {}, 17}, {{0}, {{1, 1}, true}, 9}, {{0, 0}, {{2, 3, 4}}, 5}};
  const Case cases[] = {
      make_case("all periodic", {{with_waves(Kind::Mlp, 0), 2, 1, 2}}, terms),
      make_case("one periodic", {{with_waves(Kind::Gated, 0), 3, 2, 1}}, terms),
      make_case("Fourier", {{with_waves(Kind::Mlp, 17), 2}}, terms),
      make_case("both", {{with_waves(Kind::Gated, 3), 3, 1, 1}}, terms),
  };
  for (const Case& problem : cases) expect_like_reference(GetParam(), problem);
}

TEST_P(BackendSuite, Unknowns) {
  const std::vector<TermShape> terms = {{{0, 1}, {{2}}, 37}, {{1}, {}, 17}, {{0}, {}, 5}};
  for (const int count : {1, 19}) {
    expect_like_reference(GetParam(), make_case(std::to_string(count), {{{Kind::Mlp, 7, 2}}}, terms,
                                                {.unknowns = count}));
  }
}

// The residual is the network's value times an entry of a table, whose neighbours must stay unread.
TEST_P(BackendSuite, GatherRoundsDownAndClamps) {
  using math::Opcode;
  const Vector indices = {0,  0.5, 1,    1.999,    2,    3.5, 4,    4.999,    5,
                          77, 3e9, 1e30, HUGE_VAL, -0.5, -1,  -3e9, -HUGE_VAL};
  Case problem = make_case("gather", {{{Kind::Mlp, 3, 1}, 1}}, {{{0}, {}, indices.size()}});
  std::copy(indices.begin(), indices.end(), problem.points[0].values.end() - std::ssize(indices));
  const auto scaled_by_entry = [](Opcode load, Opcode store) {
    return ir::Program{{{Opcode::Column, 1, 1, 0, 0},
                        {Opcode::Gather, 1, 1, 3, 5},
                        {load, 0, 0, 0, 0},
                        {Opcode::Multiply, 0, 0, 1, 0},
                        {store, 0, 0, 0, 0}},
                       {NAN, NAN, NAN, 2, -3, 5, -7, 11, NAN},
                       2};
  };
  ir::Term& term = problem.model.terms[0];
  term.results = 1;
  term.residual = scaled_by_entry(Opcode::Jet, Opcode::StoreResult);
  term.adjoint = scaled_by_entry(Opcode::Seed, Opcode::StoreAdjoint);
  expect_like_reference(GetParam(), problem);
}

TEST_P(BackendSuite, TermsWithoutPointsOrEvaluations) {
  const NetworkShape network{{Kind::Mlp, 7, 2}};
  const TermShape plain{{0}, {{1}}, 17};
  const TermShape no_points{{0}, {{2}}, 0};
  const TermShape no_evaluations{{}, {}, 37};
  for (const Case& problem :
       {make_case("among others", {network}, {no_points, plain, no_evaluations, no_points, plain}),
        make_case("shared weights", {{recurrent(Kind::AntisymmetricRnn, 3), 1}},
                  {no_points, plain, no_points}, {.stages = 2}),
        make_case("no points at all", {network}, {no_points}),
        make_case("no evaluations at all", {network}, {no_evaluations})}) {
    expect_like_reference(GetParam(), problem);
  }
}

TEST_P(BackendSuite, AllResidualsAtOnce) {
  const Case problem =
      make_case("all", {{{Kind::Mlp, 3, 1}}},
                {{{0}, {{1}}, 5}, {{0}, {}, 0}, {{0}, {}, 19, 1, Staging::Mixed}}, {.stages = 2});
  expect_like_reference(GetParam(), problem, [](Backend& backend, const Case&, Record& record) {
    record.add("residuals", backend.all_residuals(kParameters, 3));
  });
}

TEST_P(BackendSuite, ATermWithoutAnAdjointIsEvaluated) {
  Case problem = make_case("no adjoint", {{{Kind::Mlp, 7, 2}}}, {{{0}, {{1}}, 37}});
  problem.model.terms[0].adjoint = {};
  expect_like_reference(GetParam(), problem, [](Backend& backend, const Case&, Record& record) {
    record.add("residuals", backend.residuals(kParameters, 0));
  });
}

TEST_P(BackendSuite, PointsCanBeReplaced) {
  expect_like_reference(GetParam(), three_terms(), [](Backend& backend, Case now, Record& record) {
    for (const std::size_t count : {5, 300, 0, 17, 17}) {
      now.points[0] = random_points(now.model.terms[0], count, 2, record.blocks().size());
      backend.set_points(0, now.points[0]);
      record_passes(backend, now, record);
    }
  });
}

bool has_nan(const Vector& values) {
  return std::any_of(values.begin(), values.end(), [](double v) { return std::isnan(v); });
}

TEST_P(BackendSuite, ANanPointSpoilsOnlyItsOwnTerm) {
  for (const NamedActivation& named : kActivations) {
    SCOPED_TRACE(named.name);
    Case problem = make_case("NaN", {{{Kind::Mlp, 7, 2, named.activation}}},
                             {{{0}, {}, 37}, {{0}, {{2}}, 17}});
    problem.points[0].values[36] = NAN;
    const auto backend = GetParam().make(problem.model);
    load(*backend, problem);
    for (const Vector& losses :
         {backend->losses(kParameters), backend->gradient(kParameters, kGradient)}) {
      EXPECT_TRUE(std::isnan(losses[0]));
      EXPECT_TRUE(std::isfinite(losses[1]));
    }
    EXPECT_TRUE(has_nan(backend->read(kGradient)));
    backend->term_gradient(kParameters, 1, kGradient);
    EXPECT_FALSE(has_nan(backend->read(kGradient)));
  }
}

// A line search tries steps that fail, and carries on.
TEST_P(BackendSuite, NanParametersReachEveryLossAndLeaveNoTrace) {
  expect_like_reference(GetParam(), three_terms(),
                        [](Backend& backend, const Case& problem, Record& record) {
                          Vector spoilt = problem.parameters;
                          spoilt[0] = NAN;
                          backend.write(kParameters, spoilt);
                          for (const double loss : backend.gradient(kParameters, kGradient)) {
                            EXPECT_TRUE(std::isnan(loss));
                          }
                          backend.write(kParameters, problem.parameters);
                          record_passes(backend, problem, record);
                        });
}

TEST_P(BackendSuite, TheSameCallsGiveTheSameBits) {
  const Case problem =
      make_case("bits", {{{Kind::Gated, 21, 2}}}, {{{0}, {{1}, true}, 131}, {{0}, {}, 37}});
  const Script script = [](Backend& backend, const Case& loaded, Record& record) {
    Record again;
    record_passes(backend, loaded, record);
    record_passes(backend, loaded, again);
    expect_close(again, record, 0);
    backend.set_multipliers(Vector{1, 1});
    backend.adam({kParameters, kMean, kMeanSquare, 0, 3, 1, {}, {.every = 2, .alpha = 0.5}});
    record.add("parameters", backend.read(kParameters));
    record.add("multipliers", backend.multipliers());
    const VectorId vectors[] = {kParameters, kMean};
    record.add("dots", backend.dots(vectors, vectors));
  };
  expect_close(run(GetParam(), problem, script), run(GetParam(), problem, script), 0);
}

}  // namespace
}  // namespace jetpinn::backend::suite
