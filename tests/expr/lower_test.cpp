// Fields here are sums of exponentials, whose derivatives of every kind are known in closed form.

#include "expr/lower.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "expr/evaluator.hpp"
#include "kernels/math/interpreter.hpp"
#include "tests/expr/support.hpp"

namespace jetpinn::expr {
namespace {

using Numbers = std::vector<double>;

const Numbers kHalfLengths = {0.5, 2, 1, 1.25};
const Numbers kPoint = {0.3, -0.6, 0.8, 0.1};

/// amplitude · exp(rates · (x - kPoint))
struct Wave {
  double amplitude;
  Numbers rates;

  double along(const Numbers& scaled_direction) const {
    double rate = 0;
    for (std::size_t i = 0; i < rates.size(); ++i)
      rate += rates[i] * kHalfLengths[i] * scaled_direction[i];
    return rate;
  }
};

using Field = std::vector<Wave>;

std::vector<Field> random_fields(std::mt19937& random) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<Field> fields(2, Field(3));
  for (Field& field : fields) {
    for (Wave& wave : field) {
      wave = {uniform(random),
              {uniform(random), uniform(random), uniform(random), uniform(random)}};
    }
  }
  return fields;
}

Numbers jet_of(const Field& field, const ir::JetLayout& layout) {
  Numbers jet(layout.components());
  for (const Wave& wave : field) {
    jet[0] += wave.amplitude;
    int component = 1;
    for (const ir::Direction& direction : layout.directions) {
      for (int k = 1; k <= direction.order; ++k) {
        jet[component++] += wave.amplitude * std::pow(wave.along(direction.vector), k);
      }
    }
    if (!layout.has_sum()) continue;
    jet.back() += wave.amplitude * wave.along(layout.sum_drift);
    for (std::size_t i = 0; i < layout.sum_weights.size(); ++i) {
      const double rate = wave.along(layout.directions[i].vector);
      jet.back() += wave.amplitude * layout.sum_weights[i] * rate * rate;
    }
  }
  return jet;
}

/// Puts the closed forms into the expression, with no lowering.
double plain_value(Graph& graph, Id id, const std::vector<Field>& fields) {
  const auto replace = [&](const Node& node) -> std::optional<Id> {
    if (node.kind == Node::Kind::Coordinate) return graph.constant(kPoint[node.arguments[0]]);
    if (node.kind != Node::Kind::Field) return std::nullopt;
    double sum = 0;
    for (const Wave& wave : fields[node.field()]) {
      double term = wave.amplitude;
      for (int i = 0; i < node.partial().order(); ++i) term *= wave.rates[node.partial().axis(i)];
      sum += term;
    }
    return graph.constant(sum);
  };
  return graph.value_of(graph.rewrite({id}, replace)[0]).value();
}

/// One point of a lowered term.
struct Machine {
  Machine(const LoweredTerm& lowered, const std::vector<Field>& fields)
      : columns(lowered.term.columns, NAN),
        seeds(lowered.term.results),
        results(seeds.size(), NAN) {
    lowered.columns.fill({kPoint.data()}, columns.data(), 1);
    for (const Field& field : fields) {
      jets.push_back(jet_of(field, lowered.term.evaluations[0].layout));
      bars.emplace_back(jets.back().size());
    }
    std::iota(seeds.begin(), seeds.end(), 0.5);
  }

  double column(int a) const { return columns.at(a); }
  double jet(int /*evaluation*/, int b, int c) const { return jets.at(b).at(c); }
  double seed(int a) const { return seeds.at(a); }
  void store_result(int a, double value) { results.at(a) = value; }
  void store_adjoint(int /*evaluation*/, int b, int c, double value) { bars.at(b).at(c) = value; }

  /// Returns the results, weighted by their seeds.
  double run(const ir::Program& program) {
    Numbers registers(program.registers, NAN);
    const math::ProgramView<double> view{program.code.data(), static_cast<int>(program.code.size()),
                                         program.constants.data()};
    math::interpret(view, math::Strided<double>{registers.data(), 1}, *this);
    return std::inner_product(seeds.begin(), seeds.end(), results.begin(), 0.0);
  }

  Numbers columns;
  Numbers seeds;
  Numbers results;
  std::vector<Numbers> jets;
  std::vector<Numbers> bars;
};

void expect_adjoint_matches_differences(const ir::Term& term, Machine& machine) {
  constexpr double kStep = 1e-6;
  machine.run(term.adjoint);
  for (std::size_t field = 0; field < machine.jets.size(); ++field) {
    for (std::size_t component = 0; component < machine.jets[field].size(); ++component) {
      Machine ahead = machine;
      Machine behind = machine;
      ahead.jets[field][component] += kStep;
      behind.jets[field][component] -= kStep;
      const double slope = (ahead.run(term.residual) - behind.run(term.residual)) / (2 * kStep);
      EXPECT_NEAR(machine.bars[field][component], slope, 1e-5 * (1 + std::fabs(slope)));
    }
  }
}

/// Lowers the texts as one term, and checks its residual and adjoint programs.
ir::Term checked_term(const std::vector<std::string>& texts, std::mt19937& random) {
  SCOPED_TRACE(testing::PrintToString(texts).substr(0, 1000));
  Scope scope = make_scope();
  std::vector<Id> results;
  for (const std::string& content : texts) results.push_back(parse(scope, content));
  Frame frame{{}, {{0, 1, 2, 3}}, {{0, 0}, {0, 1}}};
  for (const double half : kHalfLengths) frame.axes.push_back({-half, half});
  const LoweredTerm lowered = lower(scope.graph(), results, frame, Purpose::Training);
  const std::vector<Field> fields = random_fields(random);
  Machine machine(lowered, fields);
  machine.run(lowered.term.residual);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const double expected = plain_value(scope.graph(), results[i], fields);
    EXPECT_NEAR(machine.results[i], expected, 1e-11 * (1 + std::fabs(expected)));
  }
  expect_adjoint_matches_differences(lowered.term, machine);
  return lowered.term;
}

std::vector<std::string> all_derivatives() {
  std::vector<std::string> names = {"u_x", "u_y", "u_z", "u_t"};
  const std::string axes = "xyzt";
  for (std::size_t i = 0; names[i].size() < 2 + math::kMaxOrder; ++i) {
    for (const char axis : axes.substr(axes.find(names[i].back())))
      names.push_back(names[i] + axis);
  }
  return names;
}

TEST(Lower, CarriesFewComponents) {
  const std::vector<std::pair<std::vector<std::string>, int>> cases = {
      {{"u - sin(x)"}, 1},
      {{"u_t + 40*u_x"}, 2},
      {{"u_t + x*u_x"}, 3},
      {{"u_t + u*u_x - 0.01*u_xx"}, 3},
      {{"u_t + 3*u_x - u_xx/7"}, 3},
      {{"u_xx + u_yy + u"}, 4},
      {{"u_tt - 4*u_xx"}, 4},
      {{"u_t - laplace(u)"}, 5},
      {{"diff((1 + u^2)*u_x, x) + diff((1 + u^2)*u_y, y)"}, 4},
      {{"diff(x*y*u, x, 2) + diff(x*y*u, y, 2)"}, 4},
      {{"where(x > 0, 2*(u_xx + 3*u_yy), u)"}, 4},
      {{"sin(u_xx - u_yy)"}, 4},
      {{"u*u_x + v*u_y - (u_xx + u_yy)/40", "u*v_x + v*v_y - (v_xx + v_yy)/30", "u_x + v_y"}, 4},
      {{"u_t + u*u_x + u_xx + u_xxx"}, 5},
      // None of these depends on its second derivatives through one fixed sum.
      {{"u_xx + x*u_yy"}, 5},
      {{"u_xx*u_yy"}, 5},
      {{"u_xx + u_yy", "v_xx + 2*v_yy"}, 5},
      {{"u_xx + u_yy", "u_xx - u_yy"}, 5},
      {{"u_xx + u_yy + v_xx"}, 5},
      {{"u_xx + v_yy"}, 5},
      {{"u_xx + u_yy + sign(u_xx)"}, 5},
      {{"where(u_yy > 0, 1, 2)*(u_xx + u_yy)"}, 5},
      {{"u_t + v_xx", "v_t - u_xx"}, 4},
      {{"u_xy"}, 5},
      {{"u_xy*u_x*u_y"}, 5},
      {{"u_xx*u_yy - u_xy^2"}, 7},
      {{"u_xxx", "u_xxy", "u_xyy", "u_yyy", "u_xy", "u_x"}, 13},
      {{"u_xxxx + 2*u_xxyy + u_yyyy"}, 17},
      {{"u_xyz"}, 13},
      {{"u_xyzt"}, 33},
  };
  std::mt19937 random(2);
  for (const auto& [texts, components] : cases) {
    EXPECT_EQ(checked_term(texts, random).evaluations[0].layout.components(), components)
        << texts[0];
  }
}

TEST(Lower, RecoversEveryDerivativeAloneAndInCompany) {
  const std::vector<std::string> names = all_derivatives();
  ASSERT_EQ(names.size(), 69U);
  std::mt19937 random(3);
  for (const std::string& name : names) checked_term({name}, random);
  checked_term(names, random);
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<std::string> some;
    for (int i = 0; i < 2 + trial % 7; ++i) some.push_back(names[random() % names.size()]);
    checked_term(some, random);
  }
}

TEST(Lower, RandomSystemsKeepTheirValuesAndAdjoints) {
  const std::vector<std::string> leaves = {"u",
                                           "v",
                                           "x",
                                           "u_x",
                                           "u_yy",
                                           "v_xy",
                                           "(u_xx + 2*u_zz)",
                                           "(v_t - v_xx - 2*v_zz)",
                                           "(u_t + 3*u_y)"};
  std::mt19937 random(4);
  int sums = 0;
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<std::string> texts;
    for (int i = 0; i <= trial % 2; ++i)
      texts.push_back(random_expression(random, leaves, 1 + trial % 3));
    sums += checked_term(texts, random).evaluations[0].layout.has_sum() ? 1 : 0;
  }
  EXPECT_GT(sums, 50);
}

TEST(Lower, TheBranchNotTakenPoisonsNothing) {
  std::mt19937 random(5);
  for (const char* content : {
           "where(u > 100, sqrt(u - 100), u)",
           "where(x > 0, u, log(-x)*u^2)",
           "where(x < 0, u/(x - 0.3), v)",
           "where(x < 0, sqrt(-1 - u^2), v) + where(y > 0, 2*sqrt(-1 - u^2), u)",
           "where(x < 0, where(y < 0, asin(5 + v), u), u*v)",
           "diff(where(x > 0, u^2, sqrt(-1 - u^2)), y, 2)",
           "sqrt(max(u - 100, 0)) + u",
       }) {
    checked_term({content}, random);
  }
}

TEST(Lower, HoistsWhatDependsOnCoordinatesAlone) {
  std::mt19937 random(6);
  const ir::Term term = checked_term({"sin(x) + u^3 - exp(y)*cos(t) + v - log(z)"}, random);
  EXPECT_EQ(term.columns, 5);
  for (const math::Instruction& instruction : term.residual.code) {
    EXPECT_TRUE(instruction.opcode <= Opcode::StoreResult || instruction.opcode == Opcode::Add ||
                instruction.opcode == Opcode::Multiply);
  }
}

TEST(Lower, NormalisesTheSum) {
  std::mt19937 random(7);
  const ir::JetLayout layout =
      checked_term({"1e-9*(u_t - u_xx - u_yy)"}, random).evaluations[0].layout;
  ASSERT_EQ(layout.sum_weights.size(), 2U);
  EXPECT_DOUBLE_EQ(layout.sum_weights[0], 1);
  EXPECT_DOUBLE_EQ(layout.sum_weights[1], 1.0 / 16);
  EXPECT_DOUBLE_EQ(layout.sum_drift[3], -0.2);
}

TEST(Lower, AFlatSumOfManyTermsStaysSmallAtRunTime) {
  std::string content = "u_xx + u_yy";
  for (int i = 1; i <= 50'000; ++i) content += fmt::format(" + {0}e-9*u - sin({0}*x)/1e5", i);
  std::mt19937 random(8);
  const ir::Term term = checked_term({content}, random);
  EXPECT_EQ(term.columns, 5);
  EXPECT_LT(term.residual.registers + term.adjoint.registers, 12);
}

}  // namespace
}  // namespace jetpinn::expr
