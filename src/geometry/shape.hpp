#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "geometry/primitive.hpp"

namespace jetpinn::geometry {

/// A set of points, as a chain of questions: is the point, or one of its probes, in this primitive?
/// Each answer leads to a later question or to the verdict.
class Shape {
 public:
  static constexpr int kYes = -1;
  static constexpr int kNo = -2;

  struct Question {
    PrimitivePtr primitive;
    Probe probe;
    std::array<int, 2> next;  // if outside, if inside
  };

  /// Everything or nothing.
  explicit Shape(bool everything = true) : first_(everything ? kYes : kNo) {}
  explicit Shape(PrimitivePtr primitive);

  friend Shape operator&(Shape a, const Shape& b) { return std::move(a).then(kYes, b); }
  friend Shape operator|(Shape a, const Shape& b) { return std::move(a).then(kNo, b); }
  friend Shape operator~(Shape a);

  bool is_everything() const { return first_ == kYes; }
  bool is_nothing() const { return first_ == kNo; }
  const std::vector<Question>& questions() const { return questions_; }
  /// Each once, in order.
  std::vector<PrimitivePtr> primitives() const;

  /// Points on a surface may go either way.
  bool contains(const std::array<PointView, 3>& probes) const {
    return follow([&](const Question& q) { return q.primitive->contains(probes[q.probe]); });
  }
  bool contains(PointView point) const { return contains({point, point, point}); }
  Overlap overlap(std::span<const Interval> box) const;

  /// The same questions about one probe of the patch's points.
  Shape probed(const Patch& patch, Probe probe) const;
  /// Without the questions that `answer` settles.
  Shape given(const std::function<Overlap(const Question&)>& answer) const;
  /// Without the questions that have one answer all over the box.
  Shape within(std::span<const Interval> box) const;
  /// The same for a part of a patch's sides.
  Shape within(const Patch& patch, const Bounds& part) const;

 private:
  template <typename Answer>
  bool follow(const Answer& is_inside) const {
    int at = first_;
    while (at >= 0) at = questions_[at].next[is_inside(questions_[at])];
    return at == kYes;
  }

  Shape then(int verdict, const Shape& rest) &&;
  Shape without_contradiction() &&;

  int first_;
  std::vector<Question> questions_;
};

/// The shape with its surface, give or take each axis's slack, but without the loose faces that
/// a difference leaves. Surfaces are looked for only along `across`.
PrimitivePtr make_closure(const std::vector<Axis>& axes, Shape shape,
                          const std::vector<int>& across);

}  // namespace jetpinn::geometry
