#pragma once

// Expressions as a graph in which equal subexpressions are one node. A node is *live* if it depends
// on the networks, and *fixed* if it is known as soon as the point is. Nothing here recurses on an
// expression's depth, so sums may be as long as memory allows.

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "expr/partial.hpp"
#include "kernels/math/opcode.hpp"

namespace jetpinn::expr {

using Id = int;
using math::Opcode;

inline constexpr Id kZero = 0;  // also the false test
inline constexpr Id kOne = 1;   // also the true test
inline constexpr std::size_t kMaxNodes = 1'000'000;

struct Node {
  enum class Kind {
    Constant,
    Coordinate,  // axis; physical
    Field,       // field, Partial::code; a derivative in physical coordinates
    Component,   // evaluation, output, component; what lowering makes of a Field
    Seed,        // result
    Operation,   // the operands
  };

  Kind kind = Kind::Constant;
  Opcode opcode = Opcode::Constant;
  std::array<int, 3> arguments{};
  double value = 0;

  // These follow from the above.
  int depth = 0;
  bool live = false;
  bool non_finite = false;  // it uses an infinite or NaN constant, whichever branch is taken

  int arity() const;
  bool is(Opcode operation) const { return kind == Kind::Operation && opcode == operation; }
  /// Whether it is piecewise constant: a test, `sign` or `floor`.
  bool is_step() const;
  int field() const { return arguments[0]; }
  Partial partial() const { return Partial(arguments[1]); }
};

class Graph {
 public:
  Graph();

  Node operator[](Id id) const { return nodes_[id]; }
  std::size_t size() const { return nodes_.size(); }
  std::optional<double> value_of(Id id) const;

  Id constant(double value);
  Id coordinate(int axis);
  Id field(int field, Partial partial);
  Id component(int evaluation, int output, int component);
  Id seed(int result);

  /// Folds constants and simplifies. Operands that the opcode does not use are kZero.
  Id apply(Opcode opcode, Id a, Id b = kZero, Id c = kZero);
  Id add(Id a, Id b) { return apply(Opcode::Add, a, b); }
  Id subtract(Id a, Id b) { return apply(Opcode::Subtract, a, b); }
  Id multiply(Id a, Id b) { return apply(Opcode::Multiply, a, b); }
  Id divide(Id a, Id b) { return apply(Opcode::Divide, a, b); }
  Id select(Id test, Id a, Id b) { return apply(Opcode::Select, test, a, b); }
  Id scale(double factor, Id a);

  /// All that `roots` use, each node after its operands and the deeper operand first, which keeps
  /// few values waiting. A node for which `is_leaf` holds is listed, but not looked into.
  std::vector<Id> postorder(const std::vector<Id>& roots,
                            const std::function<bool(Id)>& is_leaf = {}) const;

  /// Rebuilds `roots` from the leaves up. `replace` sees each node with its operands already
  /// rebuilt, and may give what stands for it.
  std::vector<Id> rewrite(const std::vector<Id>& roots,
                          const std::function<std::optional<Id>(const Node&)>& replace);

 private:
  struct Identity {
    std::size_t operator()(const Node& node) const;
    bool operator()(const Node& a, const Node& b) const;
  };

  Id intern(const Node& node);
  Id leaf(Node::Kind kind, std::array<int, 3> arguments);
  Id operation(Opcode opcode, Id a, Id b = kZero, Id c = kZero);
  std::pair<double, Id> factor_and_rest(Id id) const;
  std::pair<Id, Id> live_and_fixed(Id id);
  Id plain_sum(Opcode opcode, Id a, Id b);
  Id sum(Opcode opcode, Id a, Id b);
  Id product(Id a, Id b);
  Id power(Id base, Id exponent);
  Id logic(Opcode opcode, Id a, Id b);

  std::vector<Node> nodes_;
  std::unordered_map<Node, Id, Identity, Identity> ids_;
};

}  // namespace jetpinn::expr
