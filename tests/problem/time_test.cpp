#include <gtest/gtest.h>

#include <cmath>

#include "problem/tableau.hpp"
#include "tests/io/scratch.hpp"
#include "tests/problem/support.hpp"

namespace jetpinn::problem {
namespace {

const std::string kStages = "time.stages=3";
const std::string kSmall = "network={width=4, depth=2}";
const std::string kWindows = "time.windows=2";
const std::string kForced = "equations=u_t = 0.1*u_xx + t*u^2";

/// For `kForced`: the value of each stage and of the end, less the step from the first time.
Numbers led_back(const Problem& problem, double x) {
  const Tableau tableau = gauss_legendre_tableau(problem.stages());
  const Axis& time = problem.axes()[1];
  const double step = time.high - time.low;
  const int q = tableau.stages();
  Numbers points;
  for (const double c : tableau.c) points.insert(points.end(), {x, time.low + c * step});
  points.insert(points.end(), {x, time.high});
  const Numbers rates = values_at(problem, {"0.1*u_xx + t*u^2"}, points);
  Numbers values = values_at(problem, {"u"}, points);
  for (int i = 0; i <= q; ++i) {
    for (int j = 0; j < q; ++j) {
      values[i] -= step * (i < q ? tableau.a[i * q + j] : tableau.b[j]) * rates[j];
    }
  }
  return values;
}

template <class Target>
void expect_start_term(const Problem& problem, int term, const Target& target) {
  const Probed probed = probe(problem, term);
  ASSERT_FALSE(probed.points.empty());
  for (std::size_t i = 0; i < probed.points.size(); ++i) {
    const double x = probed.points[i][0];
    const Numbers values = led_back(problem, x);
    for (std::size_t stage = 0; stage < values.size(); ++stage) {
      EXPECT_NEAR(probed.residual(stage, i) * problem.equation_scales(term)[0],
                  values[stage] - target(x), 1e-10);
    }
  }
}

StartValues values_of(const Problem& problem) {
  return [problem](const std::vector<std::string>& texts, std::span<const double> coordinates) {
    return values_at(problem, texts, coordinates);
  };
}

std::vector<std::size_t> counts_of(const Problem& problem) {
  std::vector<std::size_t> counts(problem.model().terms.size());
  for (int term = 0; term < std::ssize(counts); ++term)
    counts[term] = problem.term_points(term).count;
  return counts;
}

TEST(Stages, EveryStageLeadsBackToTheStart) {
  for (const char* kind : {"mlp", "gated", "rnn", "antisymmetric_rnn"}) {
    SCOPED_TRACE(kind);
    const Problem problem =
        read(kHeat, {kStages, kSmall, kForced, std::string("network.kind=") + kind,
                     "conditions.0.equations=u = x + t"});
    expect_start_term(problem, 1, [](double x) { return x; });

    const Probed agreement = probe(problem, 0);
    const Numbers values = led_back(problem, agreement.points[1][0]);
    EXPECT_NEAR(agreement.residual(1, 1) * problem.equation_scales(0)[0], values[1] - values[3],
                1e-10);

    const Probed ends = probe(problem, 2);
    EXPECT_EQ(ends.points.size(), 2U);
    EXPECT_NEAR(ends.residual(3, 1) * problem.equation_scales(2)[0],
                quantity_at(problem, "u", {ends.points[1][0], 2}), 1e-12);
  }
}

TEST(Stages, ReadTheRecurrentSettings) {
  const Problem problem =
      read(kHeat, {"time.stages=100", "network={kind='antisymmetric_rnn', width=32, gamma=0.25}"});
  EXPECT_HAS(problem.describe(), "epsilon 0.0891089, gamma 0.25, readout shared; 2145 parameters");
  const network::Architecture given =
      read(kHeat, {kStages, "network={kind='antisymmetric_rnn', epsilon=0.5, readout='per_stage'}"})
          .architectures()[0];
  EXPECT_EQ(given.epsilon, 0.5);
  EXPECT_EQ(given.readout, network::Readout::PerStage);
}

TEST(Stages, DataLieAtTheTwoEnds) {
  const test::Scratch folder;
  folder.write("d.csv", "x,t,u\n0.1,0,0.3\n0.5,2,7\n0.2,0,0.6\n0.7,1,0\n");
  const auto with = [&](const std::string& data) {
    return Problem({kHeat,
                    folder / "p.toml",
                    {kStages, kSmall, kForced, "conditions=[]", "sampling.interior=0", data}});
  };
  EXPECT_HAS(test::error_of([&] { with("data.file=d.csv"); }), "between the two ends");
  EXPECT_HAS(test::error_of([&] { with("data.file=d.csv"); }), "d.csv:5");

  const Problem problem = with("data={file='d.csv', where='x < 0.6'}");
  EXPECT_EQ(term_names(problem), (Overrides{"data.0.start", "data.0.end"}));
  expect_start_term(problem, 0, [](double x) { return 3 * x; });
  const Numbers values = led_back(problem, 0.5);
  const double step = quantity_at(problem, "u", {0.5, 2}) - values[3];
  EXPECT_NEAR(probe(problem, 1).residual(0, 0) * problem.equation_scales(1)[0],
              values[0] + step - 7, 1e-10);
}

TEST(Stages, ServeOrdinaryEquationsAndSteadyFields) {
  const Problem decay = read(kHeat, {kStages, "domain={t=[0, 1]}", "equations=u_t = -u",
                                     "conditions={on='t = 0', equations='u = 1'}"});
  EXPECT_EQ(counts_of(decay), (std::vector<std::size_t>{1, 1}));
  EXPECT_EQ(probe(decay, 1).residuals.size(), 4U);

  const Problem inverse = read(kHeat, {kStages, "fields=['u', 'k']", "equations=u_t = k*u_xx",
                                       "network=[{fields='u'}, {fields='k', inputs='x'}]"});
  EXPECT_EQ(quantity_at(inverse, "k", {0.3, 0}), quantity_at(inverse, "k", {0.3, 1.7}));
  EXPECT_EQ(probe(inverse, 1).residuals.size(), 4U * 3);
}

TEST(Windows, TieEachLowerDerivativeToTheSolutionSoFar) {
  const Problem whole =
      read(kHeat, {kSmall, "equations=u_tt = u_xx", "conditions.0.weight=5",
                   "conditions.2={on='t = 0', equations='u_t = 0'}",
                   "conditions.3={on='x = 0.5 and t < 0.25', equations='u_x = 0'}"});
  EXPECT_FALSE(whole.why_no_windows());
  const Problem first = whole.window(0, 0.3, {});
  const Problem later = whole.window(0.3, 1.1, values_of(first));
  EXPECT_EQ(counts_of(first), counts_of(whole));
  EXPECT_EQ(counts_of(later), (std::vector<std::size_t>{4096, 256, 256, 0, 0}));
  EXPECT_EQ(term_names(later), term_names(whole));
  EXPECT_EQ(later.model().terms[1].weight, 5);
  EXPECT_EQ(later.equation_scales(0), whole.equation_scales(0));
  EXPECT_EQ(later.sample(3, {0, Stream::Training, 0, 1, 5}).count, 0U);
  for (const Numbers& point : probe(later, 0).points) {
    EXPECT_TRUE(later.contains(point) && !first.contains(point));
  }

  const Probed ties = probe(later, 1, 4);
  for (std::size_t i = 0; i < ties.points.size(); ++i) {
    const Numbers& point = ties.points[i];
    EXPECT_EQ(point[1], 0.3);
    for (const int order : {0, 1}) {
      const char* text = order == 0 ? "u" : "u_t";
      EXPECT_NEAR(ties.residual(order, i) * later.equation_scales(1)[order],
                  quantity_at(later, text, point) - quantity_at(first, text, point), 1e-12);
    }
  }
  EXPECT_THROW(later.quantities({"at(u, t = 0)"}), InputError);
  EXPECT_THROW(whole.window(1, 3, {}), InputError);
  EXPECT_TRUE(whole.window(1, 2, {}).model().terms.empty());
}

TEST(Windows, AskForAllOfADrawAtOnce) {
  int calls = 0;
  const auto by_position = [&](const std::vector<std::string>& texts, std::span<const double> at) {
    ++calls;
    Numbers values;
    for (std::size_t quantity = 1; quantity <= texts.size(); ++quantity) {
      for (std::size_t i = 0; i < at.size(); i += 2) values.push_back(quantity * at[i]);
    }
    return values;
  };
  const Problem later = read(kHeat, {"equations=u_tt = u_xx"}).window(1, 2, by_position);
  const Numbers pool = later.sample(1, {0, Stream::Training, 0, 3, 10}).values;
  EXPECT_EQ(calls, 1);
  const Numbers last = later.sample(1, {0, Stream::Training, 2, 1, 10}).values;
  EXPECT_EQ(last, Numbers(pool.end() - std::ssize(last), pool.end()));
}

TEST(Windows, StepOnFromTheLastEndValue) {
  const Problem whole = read(kHeat, {kStages, kSmall, kForced, kWindows});
  const Problem first = whole.window(0, 0.5, {});
  expect_start_term(whole.window(0.5, 2, values_of(first)), 1, [&](double x) {
    return quantity_at(first, "u", {x, 0.5});
  });
}

TEST(Windows, KeepABuiltInStartThroughATermOfTheirOwn) {
  const Problem whole =
      read(kHeat, {"fields=w", "define.u=sin(pi*x) + t*x*(1 - x)*w", "conditions=[]", kWindows});
  EXPECT_EQ(term_names(whole), (Overrides{"pde", "continuity"}));
  const Problem first = whole.window(0, 1, {});
  const Problem later = whole.window(1, 2, values_of(first));
  EXPECT_EQ(first.term_points(1).count, 0U);
  const Probed ties = probe(later, 1);
  const Numbers& point = ties.points.at(0);
  EXPECT_NEAR(ties.residual(0, 0) * later.equation_scales(1)[0] * point[0] * (1 - point[0]),
              quantity_at(later, "u", point) - quantity_at(first, "u", point), 1e-12);
}

TEST(Windows, ShareOutTheRowsOfData) {
  const test::Scratch folder;
  folder.write("start.csv", "x,t,u\n0.1,0,1\n0.2,0,2\n");
  folder.write("later.csv", "x,t,u\n0.1,0.5,1\n0.2,1.5,2\n0.3,0.7,2\n");
  const Problem whole(
      {kHeat,
       folder / "p.toml",
       {"conditions=[]", kWindows, "data=[{file='later.csv'}, {file='start.csv'}]"}});
  const Problem first = whole.window(0, 1, {});
  const Problem later = whole.window(1, 2, values_of(first));
  EXPECT_EQ(counts_of(first), (std::vector<std::size_t>{4096, 2, 2}));
  EXPECT_EQ(counts_of(later), (std::vector<std::size_t>{4096, 1, 256}));
  EXPECT_EQ(probe(later, 1).points.at(0).at(1), 1.5);
  EXPECT_FALSE(later.term_points(2).is_data);
}

TEST(Windows, SayWhatRulesThemOut) {
  const std::vector<std::pair<Overrides, std::string>> cases = {
      {{"periodic=t"}, "t is periodic"},
      {{"unknowns.k=1", "equations=u_t = k*u_xx"}, "the unknown 'k'"},
      {{"fields=['u', 'k']", "equations=u_t = k*u_xx",
        "network=[{fields='u'}, {fields='k', inputs='x'}]"},
       "'k' does not depend on t"},
      {{"equations=u_t = integral(u, t, 0, t)"}, "at other times"},
      {{"define.change=u - at(u, t = 0)"}, "at other times"},
      {{"reference={'at(u, t = 1)'=0}"}, "at other times"},
      {{"conditions.2={on='t = 2', equations='u', name='end'}"}, "'end' holds at the later time"},
      {{"conditions.0.on=x = 0.5"}, "nothing gives start values"},
      {{"equations=u_xx = t"}, "no equation has a time derivative"},
  };
  for (const auto& [overrides, reason] : cases) {
    EXPECT_HAS(read(kHeat, overrides).why_no_windows().value_or(""), reason);
    EXPECT_HAS(refusal(kHeat + "[time]\nwindows = 2", overrides), reason);
    EXPECT_EQ(refusal(kHeat + "[time]\nwindows = 1", overrides), "accepted");
  }
  EXPECT_FALSE(read(kHeat, {"equations=u_t = integral(u, x, 0, 1)"}).why_no_windows());
}

}  // namespace
}  // namespace jetpinn::problem
