// Exact solutions, put in place of the networks, must satisfy the terms as they are lowered and
// sampled. The problem files lie outside the repository, and the tests skip without them.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <map>

#include "backend/reference/residuals.hpp"
#include "io/files.hpp"
#include "jetpinn/problem.hpp"
#include "problem/problem.hpp"

namespace jetpinn::physics {
namespace {

namespace fs = std::filesystem;
using backend::reference::Jets;
using backend::reference::Scalar;
using Vector = std::vector<double>;
using Fields = std::map<std::string, std::string>;  // an expression for each

constexpr std::size_t kPoints = 40;
constexpr double kRounding = 1e-11;

fs::path folder() { return fs::path(JETPINN_SOURCE_DIR) / "../shared/problems"; }

/// Gives the jets that networks would, if they were the expressions. In these files the networks
/// take the fields in order, and the leading axes as their inputs.
class ExactNetworks {
 public:
  ExactNetworks(problem::Problem problem, Fields fields)
      : problem_(std::move(problem)), fields_(std::move(fields)) {}

  /// As [point].
  std::vector<Jets> jets(const ir::Evaluation& evaluation, const ir::Points& points) const {
    const std::vector<ir::Network>& networks = problem_.model().networks;
    int first_field = 0;
    for (int k = 0; k < evaluation.network; ++k) first_field += networks[k].outputs();
    const Vector sites = sites_of(evaluation, points);
    std::vector<Jets> all(points.count, Jets(evaluation.layout.components()));
    for (int output = 0; output < networks[evaluation.network].outputs(); ++output) {
      int component = 0;
      for (const std::string& text : components(evaluation.layout, first_field + output)) {
        const Vector values = problem_.evaluate(text, sites);
        for (std::size_t p = 0; p < points.count; ++p) all[p][component].push_back({values[p]});
        ++component;
      }
    }
    return all;
  }

 private:
  Vector sites_of(const ir::Evaluation& evaluation, const ir::Points& points) const {
    const int inputs = problem_.model().networks[evaluation.network].inputs;
    Vector sites;
    for (std::size_t p = 0; p < points.count; ++p) {
      for (int i = 0; i < std::ssize(problem_.axes()); ++i) {
        const problem::Axis& axis = problem_.axes()[i];
        const double scaled =
            i < inputs ? points.values[(evaluation.first_column + i) * points.count + p] : 0;
        sites.push_back(std::lerp(axis.low, axis.high, (scaled + 1) / 2));
      }
    }
    return sites;
  }

  /// The derivative along a vector of the scaled inputs.
  std::string along(const Vector& vector, const std::string& text) const {
    std::string sum = "0";
    for (std::size_t i = 0; i < vector.size(); ++i) {
      const problem::Axis& axis = problem_.axes()[i];
      if (vector[i] == 0) continue;
      sum += fmt::format(" + ({})*diff({}, {})", vector[i] * (axis.high - axis.low) / 2, text,
                         axis.name);
    }
    return '(' + sum + ')';
  }

  std::vector<std::string> components(const ir::JetLayout& layout, int field) const {
    const problem::FieldScale& scale = problem_.field_scales()[field];
    const std::string value = fmt::format(
        "((({}) - ({}))/({}))", fields_.at(problem_.fields()[field]), scale.shift, scale.scale);
    std::vector<std::string> texts = {value};
    for (const ir::Direction& direction : layout.directions) {
      for (int order = 1; order <= direction.order; ++order) {
        texts.push_back(along(direction.vector, order == 1 ? value : texts.back()));
      }
    }
    if (!layout.has_sum()) return texts;
    std::string sum = along(layout.sum_drift, value);
    for (std::size_t i = 0; i < layout.sum_weights.size(); ++i) {
      sum += fmt::format(" + ({})*{}", layout.sum_weights[i],
                         along(layout.directions[i].vector, texts[1 + i]));
    }
    texts.push_back(sum);
    return texts;
  }

  problem::Problem problem_;
  Fields fields_;
};

double rms_residual(const problem::Problem& problem, int index, const Fields& fields) {
  const ExactNetworks exact(problem, fields);
  const ir::Term& term = problem.model().terms[index];
  const problem::TermPoints& how = problem.term_points(index);
  const ir::Points points = problem.sample(index, {.count = how.exhaustive ? how.count : kPoints});
  std::vector<std::vector<Jets>> jets(points.count);
  for (const ir::Evaluation& evaluation : term.evaluations) {
    const std::vector<Jets> by_point = exact.jets(evaluation, points);
    for (std::size_t p = 0; p < points.count; ++p) jets[p].push_back(by_point[p]);
  }
  double squares = 0;
  for (std::size_t p = 0; p < points.count; ++p) {
    Vector columns(term.columns);
    for (int c = 0; c < term.columns; ++c) columns[c] = points.values[c * points.count + p];
    for (const Scalar& r : backend::reference::residuals_of_jets(term, jets[p], columns)) {
      squares += r.value * r.value;
    }
  }
  return std::sqrt(squares / static_cast<double>(points.count));
}

/// Two files give their reference for a definition, from which these fields follow.
Fields exact_fields(const problem::Problem& problem, const std::string& name) {
  if (name == "parametric_heat") {
    return {{"w", "(exp(-kappa*pi^2*t) - 1)*sin(pi*x)/(t*x*(1 - x))"}};
  }
  if (name == "two_materials") return {{"T_in", "x*(1 + contrast)"}, {"T_out", "outside"}};
  Fields fields;
  const problem::Reference reference = problem.reference().value_or(problem::Reference{});
  for (const problem::Reference::Entry& entry : reference.expressions) {
    fields[entry.quantity] = entry.expression;
  }
  return fields;
}

/// Off by a little, in every derivative.
Fields spoilt(Fields fields, const problem::Problem& problem) {
  const problem::Axis& axis = problem.axes().front();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields.at(problem.fields()[i]) += fmt::format(
        " + 1e-3*{}*exp({}/{})", problem.field_scales()[i].scale, axis.name, axis.high - axis.low);
  }
  return fields;
}

class ProblemFiles : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::is_directory(folder())) GTEST_SKIP() << "there is no folder " << folder();
  }
};

TEST_F(ProblemFiles, PassTheCheck) {
  int files = 0;
  for (const fs::path& file : fs::directory_iterator(folder())) {
    EXPECT_NO_THROW(Problem::load(file).describe()) << file;
    ++files;
  }
  EXPECT_GT(files, 0);
}

class ExactSolution : public ProblemFiles, public testing::WithParamInterface<std::string> {};

TEST_P(ExactSolution, LeavesOnlyRounding) {
  const fs::path file = folder() / (GetParam() + ".toml");
  const problem::Problem problem({io::read_file(file, problem::kLargestSource), file, {}});
  const Fields fields = exact_fields(problem, GetParam());
  for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
    SCOPED_TRACE(problem.model().terms[term].name);
    EXPECT_LT(rms_residual(problem, term, fields), kRounding);
    EXPECT_GT(rms_residual(problem, term, spoilt(fields, problem)), 1e3 * kRounding);
  }
}

INSTANTIATE_TEST_SUITE_P(Files, ExactSolution,
                         testing::Values("annulus", "beam", "conductivity_inverse", "convection",
                                         "helmholtz", "klein_gordon", "kovasznay", "l_shape",
                                         "oscillator", "parametric_heat", "plate", "poisson",
                                         "poisson_6d", "two_materials", "volterra", "wave"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace jetpinn::physics
