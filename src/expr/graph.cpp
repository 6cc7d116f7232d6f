#include "expr/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <unordered_set>

#include "kernels/math/interpreter.hpp"

namespace jetpinn::expr {
namespace {

constexpr double kLargestUnrolledPower = 64;

std::uint64_t bits(double value) { return std::bit_cast<std::uint64_t>(value); }

}  // namespace

int Node::arity() const {
  if (kind != Kind::Operation) return 0;
  if (opcode == Opcode::Select) return 3;
  return opcode < Opcode::Add ? 1 : 2;
}

bool Node::is_step() const {
  return is(Opcode::Sign) || is(Opcode::Floor) || is(Opcode::Not) || is(Opcode::Less) ||
         is(Opcode::LessEqual) || is(Opcode::And) || is(Opcode::Or);
}

std::size_t Graph::Identity::operator()(const Node& node) const {
  constexpr std::uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  std::uint64_t hash = bits(node.value) + static_cast<std::uint64_t>(node.opcode);
  for (const int argument : node.arguments) hash = hash * kMultiplier + argument;
  return hash;
}

bool Graph::Identity::operator()(const Node& a, const Node& b) const {
  return a.kind == b.kind && a.opcode == b.opcode && a.arguments == b.arguments &&
         bits(a.value) == bits(b.value);
}

Graph::Graph() {
  constant(0);
  constant(1);
}

std::optional<double> Graph::value_of(Id id) const {
  if (nodes_[id].kind != Node::Kind::Constant) return std::nullopt;
  return nodes_[id].value;
}

Id Graph::intern(const Node& node) {
  const auto [entry, is_new] = ids_.try_emplace(node, static_cast<Id>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

Id Graph::constant(double value) {
  Node node;
  node.value = value == 0 ? 0 : value;  // one zero, whatever its sign
  node.non_finite = !std::isfinite(value);
  return intern(node);
}

Id Graph::leaf(Node::Kind kind, std::array<int, 3> arguments) {
  Node node;
  node.kind = kind;
  node.arguments = arguments;
  node.live = kind != Node::Kind::Coordinate;
  return intern(node);
}

Id Graph::coordinate(int axis) { return leaf(Node::Kind::Coordinate, {axis}); }
Id Graph::field(int field, Partial partial) {
  return leaf(Node::Kind::Field, {field, partial.code()});
}
Id Graph::component(int evaluation, int output, int component) {
  return leaf(Node::Kind::Component, {evaluation, output, component});
}
Id Graph::seed(int result) { return leaf(Node::Kind::Seed, {result}); }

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
  node.non_finite =
      first.non_finite || (second.non_finite && (opcode != Opcode::Select || third.non_finite));
  return intern(node);
}

Id Graph::apply(Opcode opcode, Id a, Id b, Id c) {
  switch (opcode) {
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

std::vector<Id> Graph::postorder(const std::vector<Id>& roots,
                                 const std::function<bool(Id)>& is_leaf) const {
  std::vector<Id> order;
  std::unordered_set<Id> opened;
  std::vector<std::pair<Id, bool>> pending;  // and whether its operands are done
  for (auto root = roots.rbegin(); root != roots.rend(); ++root) pending.emplace_back(*root, false);
  while (!pending.empty()) {
    const auto [id, done] = pending.back();
    pending.pop_back();
    if (done) order.push_back(id);
    if (done || !opened.insert(id).second) continue;
    pending.emplace_back(id, true);
    if (is_leaf && is_leaf(id)) continue;
    const int arity = nodes_[id].arity();
    for (int i = 0; i < arity; ++i) pending.emplace_back(nodes_[id].arguments[i], false);
    std::sort(pending.end() - arity, pending.end(), [this](const auto& a, const auto& b) {
      return std::pair(nodes_[a.first].depth, a.first) < std::pair(nodes_[b.first].depth, b.first);
    });
  }
  return order;
}

std::vector<Id> Graph::rewrite(const std::vector<Id>& roots,
                               const std::function<std::optional<Id>(const Node&)>& replace) {
  std::unordered_map<Id, Id> rebuilt;
  for (const Id id : postorder(roots)) {
    Node node = nodes_[id];
    std::array<int, 3>& operands = node.arguments;
    for (int i = 0; i < node.arity(); ++i) operands[i] = rebuilt.at(operands[i]);
    if (const std::optional<Id> replacement = replace(node)) {
      rebuilt[id] = *replacement;
    } else {
      const bool same = operands == nodes_[id].arguments;
      rebuilt[id] = same ? id : apply(node.opcode, operands[0], operands[1], operands[2]);
    }
  }
  std::vector<Id> results = roots;
  for (Id& root : results) root = rebuilt.at(root);
  return results;
}

}  // namespace jetpinn::expr
