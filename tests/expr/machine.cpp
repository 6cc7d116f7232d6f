#include "tests/expr/machine.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>

#include "expr/compile.hpp"
#include "kernels/math/interpreter.hpp"
#include "tests/expr/support.hpp"

namespace jetpinn::expr {
namespace {

constexpr double kParameter = 0.3;  // of every unknown

/// amplitude · exp(rates · scaled coordinates)
struct Wave {
  double amplitude;
  std::map<int, double> rates;  // by axis
};

using Waves = std::vector<Wave>;

std::vector<Waves> random_fields(const Frame& frame, std::mt19937& random) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<Waves> fields;
  for (const FieldMap& map : frame.fields) {
    for (Wave& wave : fields.emplace_back(3)) {
      wave.amplitude = uniform(random) / 2;
      for (const int axis : frame.networks[map.network]) wave.rates[axis] = uniform(random);
    }
  }
  return fields;
}

Scope closed_forms(const Rig& rig, const std::vector<Waves>& fields) {
  Declarations plain = rig.declarations;
  std::vector<Text> axes = plain.axes;
  axes.insert(axes.end(), plain.parameters.begin(), plain.parameters.end());
  for (std::size_t f = 0; f < fields.size(); ++f) {
    std::string body = fmt::format("{}", rig.frame.fields[f].shift);
    for (const Wave& wave : fields[f]) {
      body += fmt::format(" + {}*exp(0", rig.frame.fields[f].scale * wave.amplitude);
      for (const auto& [axis, rate] : wave.rates) {
        const AxisMap& map = rig.frame.axes[axis];
        const char* form = map.log ? " + {0}*(2*log({1}/{2})/log({3}/{2}) - 1)"
                                   : " + {0}*(2*({1} - {2})/({3} - {2}) - 1)";
        body += fmt::format(fmt::runtime(form), rate, axes[axis].content, map.low, map.high);
      }
      body += ")";
    }
    plain.definitions.push_back({plain.fields[f], text(body)});
  }
  for (std::size_t i = 0; i < plain.unknowns.size(); ++i) {
    const double value = rig.frame.unknowns[i].value(kParameter);
    plain.definitions.push_back({plain.unknowns[i], text(fmt::format("{}", value))});
  }
  plain.fields.clear();
  plain.unknowns.clear();
  return Scope(plain);
}

void add_jet(double value, const Numbers& rates, const ir::JetLayout& layout, Numbers& jet) {
  const auto along = [&](const Numbers& vector) {
    EXPECT_EQ(vector.size(), rates.size());
    return std::inner_product(vector.begin(), vector.end(), rates.begin(), 0.0);
  };
  jet[0] += value;
  int component = 1;
  for (const ir::Direction& direction : layout.directions) {
    for (int k = 1; k <= direction.order; ++k)
      jet[component++] += value * std::pow(along(direction.vector), k);
  }
  if (!layout.has_sum()) return;
  jet.back() += value * along(layout.sum_drift);
  for (std::size_t i = 0; i < layout.sum_weights.size(); ++i) {
    jet.back() += value * layout.sum_weights[i] * std::pow(along(layout.directions[i].vector), 2);
  }
}

/// One point of a lowered term, at one stage.
class Machine {
 public:
  Machine(const Rig& rig, const LoweredTerm& lowered, const std::vector<Waves>& fields, int stage)
      : results(lowered.term.results, NAN),
        frame_(rig.frame),
        term_(lowered.term),
        fields_(fields),
        stage_(stage),
        columns_(rig.point),
        seeds_(results.size()) {
    columns_.resize(term_.columns, NAN);
    lowered.columns.fill({columns_.data()}, columns_.data(), 1);
    std::iota(seeds_.begin(), seeds_.end(), 0.5);
  }

  double column(int a) const {
    const bool shared = a < term_.columns - term_.stages * term_.stage_columns;
    return columns_.at(shared ? a : a + stage_ * term_.stage_columns);
  }
  double jet(int a, int b, int c) {
    if (!jets_.contains({a, b})) jets_[{a, b}] = jet_of(term_.evaluations.at(a), b);
    return jets_[{a, b}].at(c);
  }
  double seed(int a) const { return seeds_.at(a); }
  void store_result(int a, double value) { results.at(a) = value; }
  void store_adjoint(int a, int b, int c, double value) { bars_[{a, b, c}] = value; }

  /// Returns the results, weighted by their seeds.
  double run(const ir::Program& program) {
    Numbers registers(program.registers, NAN);
    const math::ProgramView<double> view{program.code.data(), static_cast<int>(program.code.size()),
                                         program.constants.data()};
    math::interpret(view, math::Strided<double>{registers.data(), 1}, *this);
    return std::inner_product(seeds_.begin(), seeds_.end(), results.begin(), 0.0);
  }

  void expect_adjoint_matches_differences() {
    constexpr double kStep = 1e-6;
    run(term_.adjoint);
    for (auto& entry : jets_) {
      for (int c = 0; c < std::ssize(entry.second); ++c) {
        const double value = entry.second[c];
        ASSERT_TRUE(std::isfinite(value)) << "a network's reverse pass would spread this";
        entry.second[c] = value + kStep;
        const double ahead = run(term_.residual);
        entry.second[c] = value - kStep;
        const double slope = (ahead - run(term_.residual)) / (2 * kStep);
        entry.second[c] = value;
        const double bar = bars_[{entry.first.first, entry.first.second, c}];
        EXPECT_NEAR(bar, slope, 1e-5 * (1 + std::fabs(slope)));
      }
    }
  }

  Numbers results;

 private:
  Numbers jet_of(const ir::Evaluation& evaluation, int output) const {
    Numbers jet(evaluation.layout.components());
    if (evaluation.network == std::ssize(frame_.networks)) return {kParameter};
    std::map<int, int> own;  // the network's fields, by output
    for (int f = 0; f < std::ssize(fields_); ++f) {
      if (frame_.fields[f].network == evaluation.network) own[frame_.fields[f].output] = f;
    }
    const int count = static_cast<int>(own.size());
    for (const Wave& wave : fields_[own.at(output % count)]) {
      double exponent = 0;
      Numbers rates;
      for (const int axis : frame_.networks[evaluation.network]) {
        if (frame_.time != Time::Continuous && axis == frame_.time_axis) {
          const AxisMap& map = frame_.axes[axis];
          const double time = frame_.stage_times.at(stage_ + output / count);
          exponent += wave.rates.at(axis) * ((time - map.low) / map.half_length() - 1);
        } else {
          exponent += wave.rates.at(axis) * columns_.at(evaluation.first_column + rates.size());
          rates.push_back(wave.rates.at(axis));
        }
      }
      add_jet(wave.amplitude * std::exp(exponent), rates, evaluation.layout, jet);
    }
    return jet;
  }

  const Frame& frame_;
  const ir::Term& term_;
  const std::vector<Waves>& fields_;
  int stage_;
  Numbers columns_;
  Numbers seeds_;
  std::map<std::pair<int, int>, Numbers> jets_;  // by evaluation and output
  std::map<std::array<int, 3>, double> bars_;
};

std::vector<Id> parse_all(Scope& scope, const std::vector<std::string>& texts) {
  std::vector<Id> ids;
  ids.reserve(texts.size());
  for (const std::string& content : texts) ids.push_back(parse(scope, content));
  return ids;
}

}  // namespace

ir::Term checked_term(const Rig& rig, const std::vector<std::string>& texts, std::mt19937& random,
                      Purpose purpose) {
  SCOPED_TRACE(testing::PrintToString(texts).substr(0, 1000));
  Scope scope(rig.declarations);
  const LoweredTerm lowered = lower(scope.graph(), parse_all(scope, texts), rig.frame, purpose);
  const std::vector<Waves> fields = random_fields(rig.frame, random);
  Scope plain = closed_forms(rig, fields);
  const FixedProgram exact = compile_fixed(plain.graph(), parse_all(plain, texts));
  for (int stage = 0; stage < lowered.term.stages; ++stage) {
    Numbers point = rig.point;
    if (rig.frame.time == Time::Staged) point[rig.frame.time_axis] = rig.frame.stage_times[stage];
    Numbers expected(texts.size());
    Evaluator(exact).run(point.data(), expected.data(), 1);
    Machine machine(rig, lowered, fields, stage);
    machine.run(lowered.term.residual);
    for (std::size_t i = 0; i < texts.size(); ++i) {
      EXPECT_NEAR(machine.results[i], expected[i], rig.tolerance * (1 + std::fabs(expected[i])));
    }
    if (purpose == Purpose::Training) machine.expect_adjoint_matches_differences();
  }
  return lowered.term;
}

}  // namespace jetpinn::expr
