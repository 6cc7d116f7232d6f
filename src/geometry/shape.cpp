#include "geometry/shape.hpp"

#include <algorithm>
#include <unordered_set>

namespace jetpinn::geometry {

Shape::Shape(PrimitivePtr primitive)
    : first_(0), questions_{{std::move(primitive), kCentre, {kNo, kYes}}} {}

Shape operator~(Shape a) {
  const auto negate = [](int& next) {
    if (next < 0) next = Shape::kYes + Shape::kNo - next;
  };
  negate(a.first_);
  for (Shape::Question& question : a.questions_) {
    for (int& next : question.next) negate(next);
  }
  return a;
}

/// Goes on with `rest` in the place of one verdict.
Shape Shape::then(int verdict, const Shape& rest) && {
  if (first_ < 0) return first_ == verdict ? rest : *this;
  if (rest.first_ < 0 && rest.first_ != verdict) return rest;
  const int count = static_cast<int>(questions_.size());
  const auto moved = [&](int next) { return next < 0 ? next : next + count; };
  for (Question& question : questions_) {
    std::replace(question.next.begin(), question.next.end(), verdict, moved(rest.first_));
  }
  for (const Question& q : rest.questions_) {
    questions_.push_back({q.primitive, q.probe, {moved(q.next[0]), moved(q.next[1])}});
  }
  return std::move(*this);
}

std::vector<PrimitivePtr> Shape::primitives() const {
  std::vector<PrimitivePtr> list;
  std::unordered_set<const Primitive*> seen;
  for (const Question& question : questions_) {
    if (seen.insert(question.primitive.get()).second) list.push_back(question.primitive);
  }
  return list;
}

Overlap Shape::overlap(std::span<const Interval> box) const {
  bool is_sure = true;
  const bool inside = follow([&](const Question& question) {
    const Overlap answer = question.primitive->overlap(box);
    is_sure &= answer != Overlap::Partly;
    return answer == Overlap::Inside;
  });
  if (!is_sure) return Overlap::Partly;
  return inside ? Overlap::Inside : Overlap::Outside;
}

Shape Shape::probed(const Patch& patch, Probe probe) const {
  const auto is_moved = [&](const Primitive::Side& side) { return patch.probes_along(side.axis); };
  Shape result = *this;
  for (Question& question : result.questions_) {
    // Probes would find a sliver of common surface where a round one only touches another.
    if (patch.owner != nullptr && !patch.owner->may_coincide(*question.primitive)) continue;
    const std::vector<Primitive::Side>& extent = question.primitive->extent();
    if (std::any_of(extent.begin(), extent.end(), is_moved)) question.probe = probe;
  }
  return result;
}

Shape Shape::given(const std::function<Overlap(const Question&)>& answer) const {
  // Backwards, to find where each question really leads; then forwards, to keep those reached.
  const int count = static_cast<int>(questions_.size());
  std::vector<int> stands_for(count);
  const auto resolved = [&](int next) { return next < 0 ? next : stands_for[next]; };
  for (int i = count - 1; i >= 0; --i) {
    const int if_outside = resolved(questions_[i].next[0]);
    const int if_inside = resolved(questions_[i].next[1]);
    const Overlap known = if_outside == if_inside ? Overlap::Inside : answer(questions_[i]);
    stands_for[i] = known == Overlap::Inside ? if_inside : if_outside;
    if (known == Overlap::Partly) stands_for[i] = i;
  }
  if (resolved(first_) < 0) return Shape(resolved(first_) == kYes);

  Shape result;
  result.first_ = 0;
  std::vector<bool> reached(count);
  std::vector<int> new_index(count);
  reached[resolved(first_)] = true;
  for (int i = 0; i < count; ++i) {
    if (!reached[i]) continue;
    new_index[i] = static_cast<int>(result.questions_.size());
    for (int& next : result.questions_.emplace_back(questions_[i]).next) {
      next = resolved(next);
      if (next >= 0) reached[next] = true;
    }
  }
  for (Question& question : result.questions_) {
    for (int& next : question.next) next = next < 0 ? next : new_index[next];
  }
  return std::move(result).without_contradiction();
}

/// A short chain that repeats a question may have one verdict whatever the answers.
Shape Shape::without_contradiction() && {
  constexpr std::size_t kLongest = 8;
  if (questions_.size() > kLongest) return std::move(*this);
  std::array<std::size_t, kLongest> original{};  // of each question
  for (std::size_t i = 0; i < questions_.size(); ++i) {
    while (questions_[original[i]].primitive != questions_[i].primitive ||
           questions_[original[i]].probe != questions_[i].probe) {
      ++original[i];
    }
  }
  const auto verdict = [&](unsigned answers) {
    return follow(
        [&](const Question& q) { return answers >> original[&q - questions_.data()] & 1; });
  };
  for (unsigned answers = 1; answers < 1U << questions_.size(); ++answers) {
    if (verdict(answers) != verdict(0)) return std::move(*this);
  }
  return Shape(verdict(0));
}

Shape Shape::within(std::span<const Interval> box) const {
  return given([&](const Question& question) { return question.primitive->overlap(box); });
}

Shape Shape::within(const Patch& patch, const Bounds& part) const {
  std::array<Bounds, 3> boxes;
  return given([&](const Question& question) {
    Bounds& box = boxes[question.probe];
    if (box.empty()) box = patch.enclose(part, question.probe);
    return question.primitive->overlap(box);
  });
}

}  // namespace jetpinn::geometry
