#include "problem/discrete_time.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <fstream>
#include <iterator>
#include <utility>

#include "expr/parser.hpp"
#include "jetpinn/error.hpp"

namespace jetpinn::problem {
namespace {

using Numbers = std::vector<double>;
using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;
using testing::Pointwise;

TEST(Tableau, MatchesThePublishedOnes) {
  for (const int q : {2, 8, 32, 100}) {
    std::ifstream file(JETPINN_SOURCE_DIR "/../shared/reference/gauss_legendre_q" +
                       std::to_string(q) + ".txt");
    if (!file) GTEST_SKIP() << "the published tableaux are not here";
    const Numbers published{std::istream_iterator<double>(file), {}};
    auto [numbers, b, c] = gauss_legendre_tableau(q);
    numbers.insert(numbers.end(), b.begin(), b.end());
    numbers.insert(numbers.end(), c.begin(), c.end());
    EXPECT_THAT(numbers, Pointwise(DoubleNear(1e-13), published)) << q;
  }
}

/// The Legendre polynomials up to `degree` at the nodes, as [degree][node].
std::vector<Numbers> legendre_at(const Numbers& nodes, int degree) {
  std::vector<Numbers> p(degree + 1, Numbers(nodes.size()));
  for (std::size_t j = 0; j < nodes.size(); ++j) {
    const long double x = 2.0L * nodes[j] - 1;
    long double before = 0;
    long double now = 1;
    for (int k = 0; k <= degree; ++k) {
      p[k][j] = static_cast<double>(now);
      before = std::exchange(now, ((2 * k + 1) * x * now - k * before) / (k + 1));
    }
  }
  return p;
}

double dot(const double* a, const Numbers& numbers) {
  const double* b = numbers.data();
  double sum = 0;
  for (const double* end = b + numbers.size(); b != end;) sum += *a++ * *b++;
  return sum;
}

// B(2q): the weights integrate Pₖ over the step for k < 2q. C(q): row i does so up to cᵢ for k < q.
TEST(Tableau, MeetsTheOrderConditions) {
  for (const int q : {1, 2, 7, kMaxStages}) {
    const auto [a, b, c] = gauss_legendre_tableau(q);
    const std::vector<Numbers> p = legendre_at(c, 2 * q);
    int failures = 0;
    const auto expect = [&](double sum, double integral) {
      failures += std::fabs(sum - integral) <= 1e-12 ? 0 : 1;
    };
    for (int k = 0; k < 2 * q; ++k) expect(dot(b.data(), p[k]), k == 0 ? 1 : 0);
    for (int i = 0; i < q; ++i) {
      for (int k = 0; k < q; ++k) {
        expect(dot(&a[i * q], p[k]), k == 0 ? c[i] : (p[k + 1][i] - p[k - 1][i]) / (4 * k + 2));
      }
    }
    EXPECT_EQ(failures, 0) << q;
  }
}

using Pair = std::array<double, 2>;

/// The fields u and v evolve. Both are a number times exp(x), seen at x = 0, so that each space
/// derivative equals the value. The field k is steady, and is 2·exp(x).
class Step {
 public:
  explicit Step(const std::vector<std::string>& texts)
      : scope_({.axes = {text("x"), text("t")},
                .fields = {text("u"), text("v"), text("k")},
                .definitions = {},
                .field_axes = {{0, 1}, {0, 1}, {0}},
                .unknowns = {text("a")}}),
        time_(scope_.graph(), equations(texts), {"u", "v", "k"}, 1) {}

  /// Solves the method's equations for u_t = v + t - u, v_t = -u·v, from (1, 2).
  void take(int stages) {
    tableau_ = gauss_legendre_tableau(stages);
    const Numbers times = stage_times(tableau_, kStep);
    values_.assign(stages + 1, {1, 2});
    for (int iteration = 0; iteration < 60; ++iteration) {
      const std::vector<Pair> old = values_;
      for (int i = 0; i <= stages; ++i) {
        values_[i] = {1, 2};
        for (int j = 0; j < stages; ++j) {
          const double weight = 0.25 * (i < stages ? tableau_.a[i * stages + j] : tableau_.b[j]);
          values_[i][0] += weight * (old[j][1] + times[j] - old[j][0]);
          values_[i][1] -= weight * old[j][0] * old[j][1];
        }
      }
    }
  }

  Pair& value(int stage) { return values_[stage]; }

  Numbers agreement() {
    return residuals(time_.agreement(scope_.graph(), tableau_, kStep, {4, 8, 1}, {1, 5, 1}));
  }
  Numbers at_end(StepEnd end, const std::vector<std::string>& texts) {
    return residuals(time_.at_end(scope_.graph(), tableau_, kStep, end, equations(texts)));
  }
  Numbers at_every_stage(const std::vector<std::string>& texts) {
    return residuals(time_.at_every_stage(scope_.graph(), equations(texts)));
  }

 private:
  static constexpr TimeStep kStep = {1, 0.5, 0.75};

  static expr::Text text(const std::string& content) { return {content, {"p.toml", 3, 3}}; }

  std::vector<Equation> equations(const std::vector<std::string>& texts) {
    std::vector<Equation> parsed;
    for (const std::string& content : texts) {
      parsed.push_back({expr::parse_equation(scope_, text(content)), text(content).origin});
    }
    return parsed;
  }

  double evaluate(expr::Id id, int stage) {
    using Kind = expr::Node::Kind;
    expr::Graph& graph = scope_.graph();
    const expr::Node last = graph[graph.last_stage()];
    const auto number = [&](const expr::Node& node) -> std::optional<expr::Id> {
      if (node.kind == Kind::Unknown) return graph.constant(3);
      if (node.kind == Kind::Coordinate) {
        return graph.constant(node.arguments[0] * stage_times(tableau_, kStep)[stage]);
      }
      if (node.kind == last.kind) return graph.constant(stage == tableau_.stages());
      if (node.kind != Kind::Field) return std::nullopt;
      const int order = node.partial().order();
      if (order > 0 && node.partial().axis(order - 1) == kStep.axis) return graph.constant(NAN);
      return graph.constant(node.field() < 2 ? values_[stage][node.field()] : 2);
    };
    return graph.value_of(graph.rewrite({id}, number)[0]).value_or(NAN);
  }

  /// As [equation][stage].
  Numbers residuals(const StagedResults& staged) {
    const int stages = tableau_.stages() + 1;
    const std::size_t count = staged.results.size() / (staged.mixing.empty() ? 1 : 2);
    Numbers all;
    for (std::size_t e = 0; e < count; ++e) {
      for (int i = 0; i < stages; ++i) {
        all.push_back(evaluate(staged.results[e], i));
        for (int j = 0; j < stages && !staged.mixing.empty(); ++j) {
          all.back() += staged.mixing[i * stages + j] * evaluate(staged.results[count + e], j);
        }
      }
    }
    return all;
  }

  expr::Scope scope_;
  DiscreteTime time_;
  Tableau tableau_;
  std::vector<Pair> values_;
};

const std::vector<std::string> kPlain = {"u_t = v + t - u_xx", "v_t = -u*v_x"};

TEST(DiscreteTime, TheMethodsSolutionLeavesNoResidual) {
  const std::vector<std::vector<std::string>> forms = {
      kPlain,
      {"v_t + u*v = 0", "1e9*a*k*u_t = 6e9*(v + t - u)"},
      {"u_t + v_t = v + t - u - u*v", "u_t - 2*v_t = v + t - u + 2*u*v"},
      // The first pivot is 0 at this point.
      {"x*u_t + v_t = -u*v", "u*u_t + x*v_t = u*(v + t - u)"},
      {"diff(u*v, t) = v*(v + t - u) - u^2*v", "v_t = -u*v"},
  };
  for (const auto& form : forms) {
    for (const int q : {1, 2, 7}) {
      SCOPED_TRACE(form[0] + ", q = " + std::to_string(q));
      Step step(form);
      step.take(q);
      const auto zero = Each(DoubleNear(0, 1e-14));
      EXPECT_THAT(step.agreement(), zero);
      EXPECT_THAT(step.at_end(StepEnd::Start, {"u = 2*t", "a*v = 6", "k*u - v = 0"}), zero);
      EXPECT_THAT(step.at_every_stage({"u_t + u = v + t"}), zero);
      const Numbers end = step.at_end(StepEnd::End, {"v = 0"});
      EXPECT_THAT(end, Each(DoubleNear(step.value(q)[1], 1e-14)));
    }
  }
}

TEST(DiscreteTime, AWrongValueShowsInUnitsOfTheFieldsScale) {
  Step step({kPlain[1], kPlain[0]});
  step.take(2);
  step.value(2)[0] += 1;
  EXPECT_THAT(step.agreement(), Pointwise(DoubleNear(1e-14), Numbers{0, 0, 0, -0.25, -0.25, 0}));
  EXPECT_THAT(step.at_end(StepEnd::Start, {"u = 1"}), Pointwise(DoubleNear(1e-14), {0, 0, 1}));
}

TEST(DiscreteTime, AConstraintHoldsAtEveryStage) {
  Step step({kPlain[0], "v = 0"});
  step.take(2);
  const Numbers residuals = step.agreement();
  for (int i = 0; i < 3; ++i) {
    EXPECT_NEAR(residuals[i], 0, 1e-14);
    EXPECT_NEAR(residuals[3 + i], step.value(i)[1] / 5, 1e-14);
  }
}

TEST(DiscreteTime, AGapMasksBothParts) {
  Step step(kPlain);
  step.take(3);
  EXPECT_THAT(step.at_end(StepEnd::Start, {"where(x > 1, u - 7, 0)"}), Each(0.0));
  EXPECT_THAT(step.at_end(StepEnd::Start, {"where(x < 1, u - 7, 0)"}), Each(DoubleNear(-6, 1e-14)));
}

TEST(DiscreteTime, RefusesWhatItCannotSolve) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"u_tt = u_xx", "v_t = u"}, "add a field v with the equation u_t = v"},
      {{"u_t = u_xt", "v_t = u"}, "in a space derivative"},
      {{"u_t = at(u_t, x = 0)", "v_t = u"}, "in at(...)"},
      {{"u_t^2 = u", "v_t = u"}, "linear in the time derivatives"},
      {{"u_t = sign(v_t)", "v_t = u"}, "linear in the time derivatives"},
      {{"u_t + v_t = u", "u = v"}, "one equation for each time derivative"},
      {{"0.1*u_t + 0.7*v_t = u", "0.3*u_t + 2.1*v_t = v"}, "combines them as the others do"},
      {{"x*u_t + u*v_t = u", "x*k*u_t + k*u*v_t = v"}, "combines them as the others do"},
      {{"u_xx = v"}, "an equation with a time derivative"},
      {{"u_t = v_x"}, "a top-level equation with v_t"},
      {{"u_t = v_x", "v = u"}, "nor values of v at the first or last time"},
  };
  for (const auto& [equations, cause] : cases) {
    std::string message = "accepted";
    try {
      Step step(equations);
      step.take(1);
      step.at_end(StepEnd::Start, {"v = 1"});
    } catch (const InputError& error) {
      message = error.what();
    }
    EXPECT_THAT(message, HasSubstr("p.toml:3"));
    EXPECT_THAT(message, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace jetpinn::problem
