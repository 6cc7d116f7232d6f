#pragma once

// One equation as the estimate of scales sees it: its residual and its slopes at the term's
// points, with a guess in place of the solution.

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "expr/evaluator.hpp"
#include "expr/graph.hpp"
#include "problem/scales.hpp"

namespace jetpinn::problem {

using Wavenumbers = std::vector<double>;  // by axis; each derivative multiplies a size by one

struct FieldGuess {
  double shift = 0;
  double amplitude = 0;  // 0 while it is not known; the field is then *at rest*, at its shift
  Wavenumbers wavenumbers;
};

struct Guess {
  std::vector<FieldGuess> fields;
  std::vector<double> unknowns;

  Guess at_rest() const;
};

/// The median of the magnitudes that are not negligible: blind to gaps and to poles such as 1/r.
double typical(std::span<const double> values);
double root_mean_square(std::span<const double> values);
/// √(Σv⁴/Σv²), which is near the height of a wave or a bump, however narrow.
double peak(std::span<const double> values);
double mean(std::span<const double> values);
/// As much of the mean as the sampling of an oscillation could not have produced.
double sure_mean(std::span<const double> values);

class Relation {
 public:
  /// A field's derivative, at one site, or an unknown.
  struct Leaf {
    expr::Node node;
    expr::Id slope = expr::kZero;  // of the residual

    bool is_field() const { return node.kind == expr::Node::Kind::Field; }
    bool is_of(int field) const { return is_field() && node.field() == field; }
    bool is_unknown(int index) const { return !is_field() && node.arguments[0] == index; }
    int order() const { return node.partial().order(); }
    int order_along(int axis) const;
    /// The product of the wavenumbers along its derivatives, without those along `skipped`.
    double factor(const Wavenumbers& wavenumbers, int skipped = -1) const;
  };

  struct Values {
    std::size_t count = 0;
    std::vector<double> rows;  // [the residual, then each leaf's slope][point]

    std::span<const double> residual() const { return {rows.data(), count}; }
    std::span<const double> slope(std::size_t leaf) const {
      return {rows.data() + (leaf + 1) * count, count};
    }
  };

  /// The term must outlive the relation.
  Relation(expr::Graph& graph, expr::Id residual, const ScaleTerm& term);

  const ScaleTerm& term() const { return *term_; }
  const std::vector<Leaf>& leaves() const { return leaves_; }
  const std::vector<int>& fields() const { return fields_; }
  int highest_order(int field) const;
  int order_along(int field, int axis) const;

  /// `fill` writes one leaf's values at the points.
  Values evaluate(const double* coordinates,
                  const std::function<void(const Leaf&, std::span<double>)>& fill) const;
  /// Each derivative of a field swings irregularly over the size that the guess gives it.
  Values at(const Guess& guess, const double* coordinates = nullptr) const;

  /// The size of the field's terms, for each unit of its amplitude.
  double stiffness(const Values& values, int field, const Wavenumbers& wavenumbers) const;
  /// By point, how the residual changes when a constant is added to the field.
  std::vector<double> value_slopes(const Values& values, int field) const;

 private:
  const ScaleTerm* term_;
  std::vector<Leaf> leaves_;
  std::vector<int> fields_;
  expr::FixedProgram program_;  // the leaves are further givens
};

/// What is left of an equation when all fields are at rest.
struct Forcing {
  double size = 0;          // root mean square
  double level = 0;         // the magnitude of its mean
  double swing = 0;         // about the mean
  Wavenumbers wavenumbers;  // of the swing
};

Forcing forcing_of(const Relation& relation, const Guess& guess, const std::vector<Axis>& axes);

/// The term with at most `count` of its points, spread over them all.
ScaleTerm thinned(ScaleTerm term, std::size_t count);
/// Whether the term's points differ along the axis.
bool varies_along(const ScaleTerm& term, const std::vector<Axis>& axes, int axis);
/// 0 or 1 for a coordinate at that end of the axis, or else -1.
int end_of(const Axis& axis, double x);

inline double length_of(const Axis& axis) { return axis.high - axis.low; }

}  // namespace jetpinn::problem
