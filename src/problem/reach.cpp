#include "problem/reach.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>

#include "expr/compile.hpp"
#include "expr/sites.hpp"
#include "problem/sampler.hpp"

namespace jetpinn::problem {
namespace {

constexpr std::size_t kPoints = 256;

double wrapped(const Axis& axis, double x) {
  if (!axis.periodic || axis.contains(x)) return x;
  const double period = axis.high - axis.low;
  return x - period * std::floor((x - axis.low) / period);
}

bool is_reachable(const geometry::Region& region, const double* point) {
  const std::vector<Axis>& axes = region.axes();
  std::array<double, expr::kMaxAxes> home;
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    home[axis] = wrapped(axes[axis], point[axis]);
  return region.contains({home.data(), axes.size()});
}

[[noreturn]] void refuse(const Statement& statement, const Equation& equation,
                         const std::vector<double>& point) {
  Words coordinates;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    coordinates.push_back(fmt::format("{} = {:g}", statement.axes()[axis].name, point[axis]));
  }
  equation.origin.fail(fmt::format("'at' or 'integral' reads a field outside the region, at {}",
                                   fmt::join(coordinates, ", ")));
}

void check_site(Statement& statement, const Equation& equation, const expr::SiteUse& use,
                const Sample& sample) {
  const std::vector<Axis>& axes = statement.axes();
  expr::Graph& graph = statement.scope.graph();
  std::vector<expr::Id> results = {use.when};
  for (int axis = 0; axis < std::ssize(axes); ++axis) {
    results.push_back(expr::coordinate_at(graph, use.site, axis));
  }
  const expr::FixedProgram program = expr::compile_fixed(graph, results);
  std::vector<double> values(results.size() * sample.count);
  expr::Evaluator(program).run(sample.inputs(), values.data(), sample.count);

  std::vector<double> point(axes.size());
  for (std::size_t i = 0; i < sample.count; ++i) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      point[axis] = values[(axis + 1) * sample.count + i];
    }
    if (values[i] != 0 && !is_reachable(statement.region, point.data())) {
      refuse(statement, equation, point);
    }
  }
}

}  // namespace

void check_reach(Statement& statement) {
  for (const Requirement& requirement : statement.requirements) {
    std::optional<Sample> sample;
    for (const Equation& equation : requirement.equations) {
      for (const expr::SiteUse& use :
           expr::sites_of(statement.scope.graph(), {equation.residual})) {
        if (!sample) sample = survey(statement, requirement, kPoints);
        check_site(statement, equation, use, *sample);
      }
    }
  }
}

expr::Id within_reach(expr::Graph& graph, expr::Id quantity, const geometry::Region& region) {
  const std::vector<expr::SiteUse> uses = expr::sites_of(graph, {quantity});
  if (uses.empty()) return quantity;
  std::vector<int> axes(region.axes().size());
  std::iota(axes.begin(), axes.end(), 0);
  const auto contains = [region](const double* point) { return is_reachable(region, point); };
  const int shape = graph.add_shape({axes, contains});
  using enum expr::Opcode;
  expr::Id beyond = expr::kZero;
  for (const expr::SiteUse& use : uses) {
    expr::Site site;
    for (const int axis : axes) site[axis] = expr::coordinate_at(graph, use.site, axis);
    const expr::Id outside = graph.apply(Not, graph.inside(shape, site));
    beyond = graph.apply(Or, beyond, graph.apply(And, use.when, outside));
  }
  return graph.select(beyond, graph.constant(NAN), quantity);
}

}  // namespace jetpinn::problem
