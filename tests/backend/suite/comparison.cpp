#include "tests/backend/suite/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "backend/reference/reference_backend.hpp"

namespace jetpinn::backend::suite {
namespace {

testing::AssertionResult is_close(const Vector& actual, const Vector& expected, double tolerance) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " numbers, not " << expected.size();
  }
  double scale = 0;
  for (const double value : expected) scale = std::max(scale, std::abs(value));
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double error = std::abs(actual[i] - expected[i]);
    if (std::isfinite(error) && error <= tolerance * scale) continue;
    return testing::AssertionFailure() << "entry " << i << " is " << actual[i] << ", not "
                                       << expected[i] << ": relative error " << error / scale;
  }
  return testing::AssertionSuccess();
}

const Record& reference_record(const Case& problem, const Script& script) {
  static std::map<std::string, Record> records;
  const std::string test = testing::UnitTest::GetInstance()->current_test_info()->name();
  const std::string key = test.substr(0, test.find('/')) + '/' + problem.name;
  if (!records.contains(key)) {
    records.emplace(key, run({"reference", make_reference_backend}, problem, script));
  }
  return records.at(key);
}

}  // namespace

void Record::add(const std::string& label, std::span<const double> values) {
  blocks_.push_back({label, {values.begin(), values.end()}});
}

void Record::add_each(const std::string& label, const Vector& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    add(label + ' ' + std::to_string(i), {&values[i], 1});
  }
}

void Record::add_by_layer(const std::string& label, const ir::Model& model, const Vector& vector) {
  ASSERT_EQ(vector.size(), model.parameter_count) << label;
  const std::span all(vector);
  for (const ir::Tensor& tensor : model.tensors) {
    add(label + ", " + tensor.name, all.subspan(tensor.first, tensor.size()));
  }
}

void record_passes(Backend& backend, const Case& problem, Record& record) {
  const ir::Model& model = problem.model;
  Vector multipliers = random_vector(model.terms.size(), 3);
  for (double& multiplier : multipliers) multiplier += 1.5;
  backend.set_multipliers(multipliers);
  for (int t = 0; t < static_cast<int>(model.terms.size()); ++t) {
    const ir::Term& term = model.terms[t];
    const Vector residuals = backend.residuals(kParameters, t);
    const std::size_t count = problem.points[t].count * term.stages;
    ASSERT_EQ(residuals.size(), count * term.equations()) << term.name;
    for (int r = 0; r < term.equations(); ++r) {
      record.add(term.name + ", equation " + std::to_string(r),
                 std::span(residuals).subspan(r * count, count));
    }
    backend.term_gradient(kParameters, t, kGradient);
    record.add_by_layer(term.name + ", gradient", model, backend.read(kGradient));
  }
  record.add_each("loss", backend.losses(kParameters));
  record.add_each("loss beside the gradient", backend.gradient(kParameters, kGradient));
  record.add_by_layer("whole gradient", model, backend.read(kGradient));
}

Record run(const Candidate& candidate, const Case& problem, const Script& script) {
  const std::unique_ptr<Backend> backend = candidate.make(problem.model);
  load(*backend, problem);
  Record record;
  script(*backend, problem, record);
  return record;
}

void expect_close(const Record& actual, const Record& expected, double tolerance) {
  ASSERT_FALSE(expected.blocks().empty());
  ASSERT_EQ(actual.blocks().size(), expected.blocks().size());
  for (std::size_t i = 0; i < actual.blocks().size(); ++i) {
    const Block& block = actual.blocks()[i];
    ASSERT_TRUE(is_close(block.values, expected.blocks()[i].values, tolerance)) << block.label;
  }
}

void expect_close(const Vector& actual, const Vector& expected, double tolerance) {
  ASSERT_FALSE(expected.empty());
  ASSERT_TRUE(is_close(actual, expected, tolerance));
}

void expect_like_reference(const Candidate& candidate, const Case& problem, const Script& script,
                           Tolerances tolerances) {
  SCOPED_TRACE(problem.name);
  expect_close(run(candidate, problem, script), reference_record(problem, script),
               candidate.precision == ir::Precision::F64 ? tolerances.f64 : tolerances.f32);
}

}  // namespace jetpinn::backend::suite
