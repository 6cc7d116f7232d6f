// The graph's operations, each of which folds constants and simplifies.

#include <algorithm>
#include <cmath>

#include "expr/graph.hpp"
#include "kernels/math/interpreter.hpp"

namespace jetpinn::expr {
namespace {

constexpr double kLargestUnrolledPower = 64;

}  // namespace

Id Graph::operation(Opcode opcode, Id a, Id b, Id c) {
  if ((opcode == Opcode::Add || opcode == Opcode::Multiply) && b < a) std::swap(a, b);
  const Node& first = nodes_[a];
  const Node& second = nodes_[b];
  const Node& third = nodes_[c];
  const auto is_constant = [](const Node& node) { return node.kind == Node::Kind::Constant; };
  if (is_constant(first) && is_constant(second) && is_constant(third)) {
    return constant(math::apply(opcode, first.value, second.value, third.value));
  }
  Node node{Node::Kind::Operation, opcode, {a, b, c}};
  node.depth = 1 + std::max({first.depth, second.depth, third.depth});
  node.live = first.live || second.live || third.live;
  node.has_normal = first.has_normal || second.has_normal || third.has_normal;
  node.non_finite =
      first.non_finite || (second.non_finite && (opcode != Opcode::Select || third.non_finite));
  return intern(node);
}

Id Graph::gather(int array, Id index) {
  const std::vector<double>& entries = *arrays_[array];
  if (const auto value = value_of(index)) {
    return constant(math::gather(entries.data(), static_cast<int>(entries.size()), *value));
  }
  Node node = nodes_[index];
  node.kind = Node::Kind::Operation;
  node.opcode = Opcode::Gather;
  node.arguments = {index, array, 0};
  ++node.depth;
  return intern(node);
}

// A choice between equals, which `apply` never makes and which any evaluator gets right.
Id Graph::seamless(Id value, Id argument) {
  return value_of(value) ? value : operation(Opcode::Select, argument, value, value);
}

Id Graph::apply(Opcode opcode, Id a, Id b, Id c) {
  switch (opcode) {
    case Opcode::Gather:
      return gather(b, a);
    case Opcode::Negate:
      return scale(-1, a);
    case Opcode::Add:
    case Opcode::Subtract:
      return sum(opcode, a, b);
    case Opcode::Multiply:
      return product(a, b);
    case Opcode::Divide:
      if (b == kOne || (a == kZero && !value_of(b))) return a;
      break;
    case Opcode::Power:
      return power(a, b);
    case Opcode::And:
    case Opcode::Or:
      return logic(opcode, a, b);
    case Opcode::Select:
      if (value_of(a) || b == c) return a == kZero ? c : b;
      break;
    default:
      break;
  }
  return operation(opcode, a, b, c);
}

std::pair<double, Id> Graph::factor_and_rest(Id id) const {
  const Node& node = nodes_[id];
  if (node.is(Opcode::Negate)) return {-1, node.arguments[0]};
  if (node.is(Opcode::Multiply)) {
    for (const int side : {0, 1}) {
      if (const auto factor = value_of(node.arguments[side])) {
        return {*factor, node.arguments[1 - side]};
      }
    }
  }
  return {1, id};
}

Id Graph::scale(double factor, Id a) {
  if (const auto value = value_of(a)) return constant(factor * *value);
  if (factor == 0) return kZero;
  const auto [inner, rest] = factor_and_rest(a);
  const double merged = factor * inner;
  if (merged == 1) return rest;
  if (merged == -1) return operation(Opcode::Negate, rest);
  return operation(Opcode::Multiply, constant(merged), rest);
}

Id Graph::product(Id a, Id b) {
  if (const auto factor = value_of(a)) return scale(*factor, b);
  if (const auto factor = value_of(b)) return scale(*factor, a);
  return operation(Opcode::Multiply, a, b);
}

Id Graph::plain_sum(Opcode opcode, Id a, Id b) {
  if (b == kZero) return a;
  if (a == kZero) return opcode == Opcode::Add ? b : scale(-1, b);
  if (a == b && opcode == Opcode::Subtract && !nodes_[a].non_finite) return kZero;
  return operation(opcode, a, b);
}

std::pair<Id, Id> Graph::live_and_fixed(Id id) {
  const Node node = nodes_[id];
  if (!node.live) return {kZero, id};
  if (!node.is(Opcode::Add) && !node.is(Opcode::Subtract)) return {id, kZero};
  const Id a = node.arguments[0];
  const Id b = node.arguments[1];
  if (nodes_[a].live && nodes_[b].live) return {id, kZero};
  const Id signed_b = plain_sum(node.opcode, kZero, b);
  return nodes_[a].live ? std::pair(a, signed_b) : std::pair(signed_b, a);
}

// Gathers the fixed terms of a sum, so that they are added up in double and take one column.
Id Graph::sum(Opcode opcode, Id a, Id b) {
  const auto [live_a, fixed_a] = live_and_fixed(a);
  const auto [live_b, fixed_b] = live_and_fixed(b);
  const bool mixed = (live_a != kZero && fixed_a != kZero) || (live_b != kZero && fixed_b != kZero);
  if (!mixed) return plain_sum(opcode, a, b);
  const Id live = plain_sum(opcode, live_a, live_b);
  return plain_sum(Opcode::Add, live, plain_sum(opcode, fixed_a, fixed_b));
}

Id Graph::power(Id base, Id exponent) {
  const std::optional<double> n = value_of(exponent);
  if (!n || value_of(base)) return operation(Opcode::Power, base, exponent);
  if (*n == 0.5) return operation(Opcode::Sqrt, base);
  if (*n != std::floor(*n) || std::fabs(*n) > kLargestUnrolledPower) {
    return operation(Opcode::Power, base, exponent);
  }
  Id result = kOne;
  for (int rest = static_cast<int>(std::fabs(*n)); rest > 0; rest /= 2) {
    if (rest % 2 == 1) result = product(result, base);
    if (rest > 1) base = product(base, base);
  }
  return *n < 0 ? divide(kOne, result) : result;
}

Id Graph::logic(Opcode opcode, Id a, Id b) {
  const Id neutral = opcode == Opcode::And ? kOne : kZero;
  const Id decisive = opcode == Opcode::And ? kZero : kOne;
  const auto negates = [this](Id x, Id y) {
    return nodes_[x].is(Opcode::Not) && nodes_[x].arguments[0] == y;
  };
  if (a == decisive || b == decisive || negates(a, b) || negates(b, a)) return decisive;
  if (a == neutral || a == b) return b;
  return b == neutral ? a : operation(opcode, a, b);
}

}  // namespace jetpinn::expr
