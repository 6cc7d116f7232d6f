// Jacobian rows, and the dense algebra on them.

#include <cmath>

#include "tests/backend/suite/comparison.hpp"

namespace jetpinn::backend::suite {
namespace {

using network::Kind;

/// Those that the candidate forms. The reference then keeps to them too.
std::vector<Gram> grams() {
  if (!BackendSuite::GetParam().forms_gram_of_rows) return {Gram::OfColumns};
  return {Gram::OfColumns, Gram::OfRows};
}

using JacobianScript = std::function<void(Backend&, Jacobian&, const Case&, Record&)>;

void expect_jacobian_like_reference(const Candidate& candidate, const Case& problem,
                                    const JacobianScript& script) {
  expect_like_reference(candidate, problem, [&](Backend& backend, const Case& of, Record& record) {
    const std::unique_ptr<Jacobian> jacobian = backend.make_jacobian();
    ASSERT_NE(jacobian, nullptr);
    backend.set_multipliers(Vector(of.model.terms.size(), 3));  // which J must ignore
    script(backend, *jacobian, of, record);
  });
}

/// The blocks are the equations, whose rows are of like size.
void add_by_equation(Record& record, const std::string& label, const Case& problem,
                     std::span<const double> by_row) {
  for (std::size_t t = 0; t < problem.points.size(); ++t) {
    const ir::Term& term = problem.model.terms[t];
    const std::size_t count = problem.points[t].count * term.stages;
    for (int e = 0; e < term.equations(); ++e) {
      ASSERT_GE(by_row.size(), count) << label;
      record.add(label + ", " + term.name + ", equation " + std::to_string(e), by_row.first(count));
      by_row = by_row.subspan(count);
    }
  }
  ASSERT_TRUE(by_row.empty()) << label;
}

/// What a test needs to know of the Gram matrix.
struct Formed {
  Gram gram;
  std::size_t rows;  // of J
  std::size_t size;
  double trace;
};

/// The rows' scales have either sign, and one is 0.
Formed form(Jacobian& jacobian, const Vector& norms, const Case& problem, Gram gram) {
  Vector scales = random_vector(norms.size(), 21);
  if (scales.size() > 2) scales[1] = 0;
  jacobian.form_gram(scales, gram);
  double trace = 0;
  for (std::size_t i = 0; i < norms.size(); ++i) trace += scales[i] * scales[i] * norms[i];
  return {gram, norms.size(), gram == Gram::OfRows ? norms.size() : problem.parameters.size(),
          trace};
}

/// A damping that keeps the matrix well conditioned, so that two backends can agree.
void record_solution(Jacobian& jacobian, const Formed& formed, Record& record) {
  ASSERT_TRUE(jacobian.factor(0.05 * formed.trace));
  for (const int seed : {22, 23}) {
    record.add("solution", jacobian.solve(random_vector(formed.size, seed)));
  }
}

/// Under a small damping, a solution fits the backend's own products only if all is in double.
void expect_solution_in_double(Jacobian& jacobian, const Formed& formed) {
  const double damping = 1e-5 * formed.trace;
  ASSERT_TRUE(jacobian.factor(damping));
  const Vector right = random_vector(formed.size, 24);
  const Vector x = jacobian.solve(right);
  ASSERT_EQ(x.size(), right.size());
  Vector left = formed.gram == Gram::OfRows ? jacobian.times(jacobian.transposed_times(x))
                                            : jacobian.transposed_times(jacobian.times(x));
  for (std::size_t i = 0; i < left.size(); ++i) left[i] += damping * x[i];
  expect_close(left, right, 1e-9);
}

void record_algebra(Jacobian& jacobian, const Formed& formed, const Case& problem, Record& record) {
  record.add("product", jacobian.times(random_vector(problem.parameters.size(), 25)));
  record.add_by_layer("transposed product", problem.model,
                      jacobian.transposed_times(random_vector(formed.rows, 26)));
  expect_solution_in_double(jacobian, formed);
  record_solution(jacobian, formed, record);
}

void record_both_grams(Backend& /*backend*/, Jacobian& jacobian, const Case& problem,
                       Record& record) {
  for (const Gram gram : grams()) {
    const Vector norms = jacobian.evaluate(kParameters);
    add_by_equation(record, "norms", problem, norms);
    record_algebra(jacobian, form(jacobian, norms, problem, gram), problem, record);
  }
}

/// Each row is a block of its own.
void record_rows(Backend& /*backend*/, Jacobian& jacobian, const Case& problem, Record& record) {
  const Vector norms = jacobian.evaluate(kParameters);
  add_by_equation(record, "norms", problem, norms);
  jacobian.form_gram(Vector(norms.size(), 1), Gram::OfColumns);
  for (std::size_t row = 0; row < norms.size(); ++row) {
    Vector unit(norms.size());
    unit[row] = 1;
    record.add("row " + std::to_string(row), jacobian.transposed_times(unit));
  }
  record.add("product", jacobian.times(random_vector(problem.parameters.size(), 25)));
}

Case two_terms(std::string name) {
  return make_case(std::move(name), {{{Kind::Mlp, 5, 2}}}, {{{0}, {{2}}, 7, 2}, {{0}, {}, 3}});
}

TEST_P(BackendSuite, JacobianRowsOfFeedForwardNetworks) {
  const std::vector<TermShape> terms = {{{0}, {{1, 4}, true}, 3}, {{0, 1, 0}, {}, 2, 2}};
  for (const NamedActivation& named : kActivations) {
    const Kind kind = named.activation == math::Activation::Sin ? Kind::Mlp : Kind::Gated;
    const NetworkShape shape{{kind, 3, 2, named.activation, {1, 0.5}}, 2, 2, 1};
    expect_jacobian_like_reference(
        GetParam(), make_case(named.name, {shape}, terms, {.unknowns = 2}), record_rows);
  }
}

TEST_P(BackendSuite, JacobianRowsOfStages) {
  const std::vector<TermShape> terms = {{{0}, {{3}}, 2, 1, Staging::Mixed},
                                        {{0, 0}, {}, 1, 1, Staging::Apart}};
  network::Architecture per_stage = recurrent(Kind::Rnn, 3);
  per_stage.readout = network::Readout::PerStage;
  const Case cases[] = {
      staged_medley("medley"),
      make_case("q = 7", {{recurrent(Kind::AntisymmetricRnn, 3), 1}}, terms, {.stages = 8}),
      make_case("width 1", {{recurrent(Kind::AntisymmetricRnn, 1), 1}}, terms, {.stages = 2}),
      make_case("per stage", {{per_stage, 1, 2}}, terms, {.stages = 3}),
      make_case("MLP", {{{Kind::Mlp, 3, 2}, 1, 2}}, terms, {.stages = 3}),
      make_case("timed", {{{.width = 3, .depth = 2, .timed = true}, 1, 2}}, terms, {.stages = 3}),
  };
  for (const Case& problem : cases)
    expect_jacobian_like_reference(GetParam(), problem, record_rows);
}

TEST_P(BackendSuite, JacobianAlgebraAtAwkwardSizes) {
  const NetworkShape small{{Kind::Mlp, 3, 1}};
  const TermShape no_points{{0}, {{2}}, 0};
  const TermShape no_evaluations{{}, {}, 5};
  const Case cases[] = {
      make_case("2 by 4", {{{Kind::Mlp, 1, 1}, 1}}, {{{0}, {}, 1}}),
      make_case("391 by 375", {{{Kind::Mlp, 17, 2}}}, {{{0}, {{1}}, 119}, {{0}, {}, 17}}),
      make_case("9 by 525", {{{Kind::Mlp, 131, 1}}}, {{{0}, {{1}}, 3}}),
      make_case("empty terms", {small}, {no_points, {{0}, {{1}}, 5}, no_evaluations, no_points}),
      make_case("RNN", {{recurrent(Kind::AntisymmetricRnn, 9), 1}},
                {{{0}, {{1}}, 19, 1, Staging::Mixed}}, {.stages = 3}),
  };
  for (const Case& problem : cases) {
    expect_jacobian_like_reference(GetParam(), problem, record_both_grams);
  }
}

// As on a rank whose share of every term is empty. The full Jacobian before it fills the buffers.
TEST_P(BackendSuite, AJacobianWithoutRowsIsZero) {
  const Case problem = two_terms("no rows");
  const std::unique_ptr<Backend> backend = GetParam().make(problem.model);
  load(*backend, problem);
  const std::unique_ptr<Jacobian> jacobian = backend->make_jacobian();
  const Formed full = form(*jacobian, jacobian->evaluate(kParameters), problem, Gram::OfColumns);
  jacobian->transposed_times(Vector(full.rows, 1));
  for (const int term : {0, 1}) backend->set_points(term, {});

  EXPECT_EQ(jacobian->evaluate(kParameters), Vector());
  jacobian->form_gram({}, Gram::OfColumns);
  EXPECT_EQ(jacobian->transposed_times({}), Vector(full.size));
  EXPECT_EQ(jacobian->times(problem.parameters), Vector());
  ASSERT_TRUE(jacobian->factor(1));
  expect_close(jacobian->solve(problem.parameters), problem.parameters, 0);
}

TEST_P(BackendSuite, AGramMatrixCanBeReadAndReplaced) {
  expect_jacobian_like_reference(
      GetParam(), two_terms("triangle"),
      [](Backend&, Jacobian& jacobian, const Case& problem, Record& record) {
        const Formed formed =
            form(jacobian, jacobian.evaluate(kParameters), problem, Gram::OfColumns);
        Vector triangle = jacobian.read_gram();
        record.add("triangle", triangle);
        const Vector row = random_vector(formed.size, 28);
        for (std::size_t i = 0; i < formed.size; ++i) {
          for (std::size_t j = 0; j <= i; ++j) triangle.at(i * (i + 1) / 2 + j) += row[i] * row[j];
        }
        jacobian.write_gram(triangle);
        record_solution(jacobian, formed, record);
      });
}

TEST_P(BackendSuite, JacobianOfManyRows) {
  const Case problem = make_case("2062 by 13", {{{Kind::Mlp, 3, 1}}}, {{{0}, {}, 1031}});
  expect_jacobian_like_reference(
      GetParam(), problem, [](Backend&, Jacobian& jacobian, const Case& of, Record& record) {
        const Vector norms = jacobian.evaluate(kParameters);
        add_by_equation(record, "norms", of, norms);
        record_algebra(jacobian, form(jacobian, norms, of, Gram::OfColumns), of, record);
      });
}

TEST_P(BackendSuite, AJacobianFollowsThePoints) {
  expect_jacobian_like_reference(
      GetParam(), two_terms("reuse"),
      [](Backend& backend, Jacobian& jacobian, Case now, Record& record) {
        for (const std::size_t count : {2, 37, 0, 5}) {
          now.points[0] = random_points(now.model.terms[0], count, 2, count);
          backend.set_points(0, now.points[0]);
          record_both_grams(backend, jacobian, now, record);
        }
      });
}

// Levenberg-Marquardt tries other parameters while it holds J.
TEST_P(BackendSuite, AJacobianAndOtherPassesLeaveEachOtherAlone) {
  expect_jacobian_like_reference(
      GetParam(), staged_medley("medley"),
      [](Backend& backend, Jacobian& jacobian, const Case& problem, Record& record) {
        backend.write(kMean, random_vector(problem.parameters.size(), 27));
        const Vector norms = jacobian.evaluate(kMean);
        record.add("residuals", backend.residuals(kParameters, 0));
        const Formed formed = form(jacobian, norms, problem, Gram::OfColumns);
        backend.write(kMean, problem.parameters);
        record_passes(backend, problem, record);
        record_algebra(jacobian, formed, problem, record);
      });
}

TEST_P(BackendSuite, AFailedFactorisationLeavesNoTrace) {
  expect_jacobian_like_reference(
      GetParam(), two_terms("failures"),
      [](Backend& backend, Jacobian& jacobian, const Case& problem, Record& record) {
        Vector spoilt = problem.parameters;
        spoilt[0] = NAN;
        backend.write(kMean, spoilt);
        for (const Gram gram : grams()) {
          form(jacobian, jacobian.evaluate(kMean), problem, gram);
          EXPECT_FALSE(jacobian.factor(1));
          const Formed formed = form(jacobian, jacobian.evaluate(kParameters), problem, gram);
          // Both matrices are singular, so the slightest negative damping is too much.
          for (const double share : {-2.0, -1e-9, std::nan(""), HUGE_VAL}) {
            EXPECT_FALSE(jacobian.factor(share * formed.trace)) << share;
          }
          record_solution(jacobian, formed, record);
        }
      });
}

TEST_P(BackendSuite, TheSameJacobianCallsGiveTheSameBits) {
  const Script script = [](Backend& backend, const Case& problem, Record& record) {
    const std::unique_ptr<Jacobian> jacobian = backend.make_jacobian();
    ASSERT_NE(jacobian, nullptr);
    record_both_grams(backend, *jacobian, problem, record);
  };
  const Case problem = make_case("bits", {{{Kind::Gated, 5, 1}}}, {{{0}, {{1}}, 37}});
  expect_close(run(GetParam(), problem, script), run(GetParam(), problem, script), 0);
}

}  // namespace
}  // namespace jetpinn::backend::suite
