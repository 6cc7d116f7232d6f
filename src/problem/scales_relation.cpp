#include "problem/scales_relation.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numbers>
#include <numeric>

#include "expr/compile.hpp"
#include "expr/derivative.hpp"
#include "problem/orders.hpp"

namespace jetpinn::problem {
namespace {

using expr::Id;
using expr::Node;

constexpr double kNegligible = 1e-10;       // beside 1, as rounding errors are
constexpr double kStandardErrors = 3;       // within which a mean may be chance
constexpr double kDifferenceStep = 1e-4;    // of an axis
constexpr double kDataWavenumber = 3;       // over the length: data have no derivatives to go by
constexpr double kLargestWavenumber = 1e3;  // over the length

double largest_finite(std::span<const double> values) {
  double largest = 0;
  for (const double v : values) {
    if (std::isfinite(v)) largest = std::max(largest, std::fabs(v));
  }
  return largest;
}

/// The mean of (v/unit)^power over the finite values.
double moment(std::span<const double> values, double unit, int power) {
  double sum = 0;
  double count = 0;
  for (const double v : values) {
    if (!std::isfinite(v)) continue;
    double product = 1;
    for (int i = 0; i < power; ++i) product *= v / unit;
    sum += product;
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

/// A triangle wave over the points, whose frequency differs from leaf to leaf.
void add_swing(const Node& node, double size, std::span<double> values) {
  double key = 2 + 7 * node.field();
  for (int i = 0; i < node.partial().order(); ++i) key = 3 * key + node.partial().axis(i);
  const double step = std::fmod(std::sqrt(key) * std::numbers::phi, 1.0);
  double phase = 0;
  for (double& value : values) {
    value += size * (std::fabs(4 * phase - 2) - 1);
    phase += phase + step < 1 ? step : step - 1;
  }
}

struct Slopes {
  std::vector<double> along_place;  // 0 across a face, and at a jump
  double largest = 0;
};

Slopes slopes_along(const Relation& relation, const Guess& rest, std::span<const double> residual,
                    const Axis& axis, int index) {
  const ScaleTerm& term = relation.term();
  const double step = kDifferenceStep * length_of(axis);
  const auto moved_by = [&](double distance) {
    std::vector<double> coordinates = term.coordinates;
    for (double& x : std::span(&coordinates[index * term.count], term.count)) x += distance;
    return relation.at(rest, coordinates.data());
  };
  const Relation::Values ahead = moved_by(step);
  const Relation::Values behind = moved_by(-step);
  Slopes slopes{std::vector<double>(term.count)};
  for (std::size_t p = 0; p < term.count; ++p) {
    const double forward = std::fabs(ahead.residual()[p] - residual[p]) / step;
    const double backward = std::fabs(behind.residual()[p] - residual[p]) / step;
    const double slope = std::fmin(forward, backward);
    if (std::isfinite(slope)) slopes.largest = std::max(slopes.largest, slope);
    if (end_of(axis, term.coordinates[index * term.count + p]) < 0) slopes.along_place[p] = slope;
  }
  return slopes;
}

/// The residual, with NaN in the gaps of data.
std::vector<double> without_gaps(const Relation& relation, const Relation::Values& values) {
  std::vector<double> residual(values.residual().begin(), values.residual().end());
  for (std::size_t p = 0; relation.term().is_data && p < values.count; ++p) {
    bool gap = residual[p] == 0;
    for (std::size_t i = 0; i < relation.leaves().size(); ++i) gap &= values.slope(i)[p] == 0;
    if (gap) residual[p] = NAN;
  }
  return residual;
}

}  // namespace

Guess Guess::at_rest() const {
  Guess rest = *this;
  for (FieldGuess& field : rest.fields) field.amplitude = 0;
  return rest;
}

double typical(std::span<const double> values) {
  const double floor = kNegligible * largest_finite(values);
  std::vector<double> sizes;
  sizes.reserve(values.size());
  for (const double v : values) {
    if (std::fabs(v) > floor) sizes.push_back(std::fabs(v));
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::nth_element(sizes.begin(), middle, sizes.end());
  return *middle;
}

double root_mean_square(std::span<const double> values) {
  const double unit = largest_finite(values);
  return unit > 0 ? unit * std::sqrt(moment(values, unit, 2)) : 0;
}

double peak(std::span<const double> values) {
  const double unit = largest_finite(values);
  return unit > 0 ? unit * std::sqrt(moment(values, unit, 4) / moment(values, unit, 2)) : 0;
}

double mean(std::span<const double> values) { return moment(values, 1, 1); }

double sure_mean(std::span<const double> values) {
  std::vector<double> magnitudes;
  for (const double v : values) {
    if (std::isfinite(v)) magnitudes.push_back(std::fabs(v));
  }
  const double level = std::fabs(mean(values));
  if (level == 0) return 0;
  // Values of one sign cannot cancel, so their mean is sure however few they are.
  const double cancelling = 1 - level / mean(magnitudes);
  const double error = root_mean_square(values) / std::sqrt(std::ssize(magnitudes));
  return std::max(0.0, level - kStandardErrors * error * cancelling);
}

int Relation::Leaf::order_along(int axis) const { return problem::order_along(node, axis); }

double Relation::Leaf::factor(const Wavenumbers& wavenumbers, int skipped) const {
  double product = 1;
  for (int i = 0; i < order(); ++i) {
    if (node.partial().axis(i) != skipped) product *= wavenumbers[node.partial().axis(i)];
  }
  return product;
}

Relation::Relation(expr::Graph& graph, Id residual, const ScaleTerm& term) : term_(&term) {
  std::map<Id, Id> slopes = expr::adjoints(graph, {residual}, {expr::kOne});
  std::vector<Id> results = {residual};
  std::map<std::pair<Node::Kind, std::array<int, 3>>, Id> givens;
  const std::size_t first_given = term.givens.size() / std::max<std::size_t>(term.count, 1);
  for (const Id id : graph.postorder({residual}, [&](Id other) { return !graph[other].live; })) {
    const Node node = graph[id];
    if (!node.live || node.arity() > 0) continue;
    givens[{node.kind, node.arguments}] =
        graph.given(static_cast<int>(first_given + leaves_.size()));
    results.push_back(leaves_.emplace_back(Leaf{node, slopes[id]}).slope);
    if (leaves_.back().is_field()) fields_.push_back(node.field());
  }
  std::ranges::sort(fields_);
  fields_.erase(std::unique(fields_.begin(), fields_.end()), fields_.end());
  results = graph.rewrite(results, [&](const Node& node) -> std::optional<Id> {
    if (!node.live || node.arity() > 0) return std::nullopt;
    return givens.at({node.kind, node.arguments});
  });
  program_ = expr::compile_fixed(graph, results);
}

int Relation::highest_order(int field) const {
  int order = 0;
  for (const Leaf& leaf : leaves_) {
    if (leaf.is_of(field)) order = std::max(order, leaf.order());
  }
  return order;
}

int Relation::order_along(int field, int axis) const {
  int order = 0;
  for (const Leaf& leaf : leaves_) {
    if (leaf.is_of(field)) order = std::max(order, leaf.order_along(axis));
  }
  return order;
}

Relation::Values Relation::evaluate(
    const double* coordinates,
    const std::function<void(const Leaf&, std::span<double>)>& fill) const {
  const std::size_t count = term_->count;
  std::vector<double> givens = term_->givens;
  givens.resize(givens.size() + leaves_.size() * count);
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    fill(leaves_[i], std::span(givens).subspan(term_->givens.size() + i * count, count));
  }
  Values values{count, std::vector<double>((leaves_.size() + 1) * count)};
  expr::Evaluator(program_).run({coordinates, term_->normals.data(), givens.data()},
                                values.rows.data(), count);
  return values;
}

Relation::Values Relation::at(const Guess& guess, const double* coordinates) const {
  const auto fill = [&](const Leaf& leaf, std::span<double> values) {
    if (!leaf.is_field()) {
      std::ranges::fill(values, guess.unknowns[leaf.node.arguments[0]]);
      return;
    }
    const FieldGuess& field = guess.fields[leaf.node.field()];
    std::ranges::fill(values, leaf.order() == 0 ? field.shift : 0);
    if (field.amplitude > 0) {
      add_swing(leaf.node, field.amplitude * leaf.factor(field.wavenumbers), values);
    }
  };
  return evaluate(coordinates != nullptr ? coordinates : term_->coordinates.data(), fill);
}

double Relation::stiffness(const Values& values, int field, const Wavenumbers& wavenumbers) const {
  std::vector<double> sums(values.count);
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    const double factor = leaves_[i].is_of(field) ? leaves_[i].factor(wavenumbers) : 0;
    for (std::size_t p = 0; factor > 0 && p < values.count; ++p) {
      sums[p] += factor * std::fabs(values.slope(i)[p]);
    }
  }
  return typical(sums);
}

std::vector<double> Relation::value_slopes(const Values& values, int field) const {
  std::vector<double> sums(values.count);
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    if (!leaves_[i].is_of(field) || leaves_[i].order() > 0) continue;
    for (std::size_t p = 0; p < values.count; ++p) sums[p] += values.slope(i)[p];
  }
  return sums;
}

Forcing forcing_of(const Relation& relation, const Guess& guess, const std::vector<Axis>& axes) {
  const Guess rest = guess.at_rest();
  const Relation::Values values = relation.at(rest);
  const std::vector<double> residual = without_gaps(relation, values);
  Forcing none{0, 0, 0, Wavenumbers(axes.size())};
  if (largest_finite(residual) == 0) return none;

  std::vector<double> swing = residual;
  const double level = mean(residual);
  for (double& value : swing) value -= level;
  Forcing forcing{root_mean_square(residual), sure_mean(residual), peak(swing), none.wavenumbers};
  const double spread = root_mean_square(swing);

  // What rounding alone could leave, as of sin(pi*x) at x = 1, is no forcing.
  double ingredients = 0;
  for (const int field : relation.fields()) {
    ingredients +=
        std::fabs(rest.fields[field].shift) * typical(relation.value_slopes(values, field));
  }
  for (int a = 0; a < std::ssize(axes); ++a) {
    const double length = length_of(axes[a]);
    double wavenumber = kDataWavenumber / length;
    if (!relation.term().is_data) {
      const Slopes slopes = slopes_along(relation, rest, residual, axes[a], a);
      if (!axes[a].is_parameter()) ingredients += length * slopes.largest;
      wavenumber =
          std::fmin(root_mean_square(slopes.along_place) / spread, kLargestWavenumber / length);
    }
    if (varies_along(relation.term(), axes, a)) forcing.wavenumbers[a] = wavenumber;
  }
  if (forcing.size < kNegligible * ingredients) return none;
  if (forcing.swing < kNegligible * (ingredients + forcing.size)) forcing.swing = 0;
  return forcing;
}

ScaleTerm thinned(ScaleTerm term, std::size_t count) {
  if (term.count <= count) return term;
  for (std::vector<double>* columns : {&term.coordinates, &term.normals, &term.givens}) {
    std::vector<double> kept;
    for (std::size_t first = 0; first < columns->size(); first += term.count) {
      for (std::size_t i = 0; i < count; ++i) {
        // An even stride would line up Sobol points.
        const double share = std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
        const auto point = static_cast<std::size_t>(share * static_cast<double>(term.count));
        kept.push_back((*columns)[first + point]);
      }
    }
    *columns = std::move(kept);
  }
  term.count = count;
  return term;
}

bool varies_along(const ScaleTerm& term, const std::vector<Axis>& axes, int axis) {
  if (term.count == 0) return false;
  const auto [low, high] =
      std::ranges::minmax(std::span(term.coordinates).subspan(axis * term.count, term.count));
  return high - low > axes[axis].slack(low);
}

int end_of(const Axis& axis, double x) {
  if (x - axis.low <= axis.slack(x)) return 0;
  return axis.high - x <= axis.slack(x) ? 1 : -1;
}

}  // namespace jetpinn::problem
