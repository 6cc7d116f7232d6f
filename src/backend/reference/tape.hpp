#pragma once

// Reverse differentiation of scalars: each operation notes its operands and partial derivatives.

#include <array>
#include <cmath>
#include <vector>

namespace jetpinn::backend::reference {

class Tape;

/// A number that is on no tape is a constant.
struct Scalar {
  double value = 0;
  Tape* tape = nullptr;
  int node = 0;
};

class Tape {
 public:
  Scalar variable(double value) { return record(value, {}, 0, {}, 0); }

  Scalar record(double value, const Scalar& a, double by_a, const Scalar& b, double by_b) {
    nodes_.push_back({{Edge{a.node, by_a}, Edge{b.node, by_b}}});
    return {value, this, static_cast<int>(nodes_.size()) - 1};
  }

  std::size_t length() const { return nodes_.size(); }

  /// Forgets everything recorded since the tape had this length.
  void rewind_to(std::size_t length) { nodes_.resize(length); }

  /// The derivative of `result` by each node. Nodes that it does not depend on are skipped, and
  /// not multiplied by zero: they may hold NaN.
  const std::vector<double>& derivatives_of(const Scalar& result) {
    derivatives_.assign(nodes_.size(), 0);
    reached_.assign(nodes_.size(), 0);
    derivatives_[result.node] = 1;
    reached_[result.node] = 1;
    for (int node = result.node; node > 0; --node) {
      if (reached_[node] == 0) continue;
      for (const Edge& edge : nodes_[node]) {
        derivatives_[edge.operand] += edge.partial * derivatives_[node];
        reached_[edge.operand] = 1;
      }
    }
    return derivatives_;
  }

 private:
  struct Edge {
    int operand;
    double partial;
  };

  using Node = std::array<Edge, 2>;

  std::vector<Node> nodes_ = std::vector<Node>(1);  // node 0 stands for all constants
  std::vector<double> derivatives_;
  std::vector<char> reached_;
};

/// The result of a function of `a` and `b`, given its value and partial derivatives.
inline Scalar chain(double value, const Scalar& a, double by_a, const Scalar& b = {},
                    double by_b = 0) {
  Tape* tape = a.tape != nullptr ? a.tape : b.tape;
  return tape == nullptr ? Scalar{value} : tape->record(value, a, by_a, b, by_b);
}

inline Scalar operator-(const Scalar& a) { return chain(-a.value, a, -1); }

inline Scalar operator+(const Scalar& a, const Scalar& b) {
  return chain(a.value + b.value, a, 1, b, 1);
}

inline Scalar operator-(const Scalar& a, const Scalar& b) {
  return chain(a.value - b.value, a, 1, b, -1);
}

inline Scalar operator*(const Scalar& a, const Scalar& b) {
  return chain(a.value * b.value, a, b.value, b, a.value);
}

inline Scalar sin(const Scalar& a) { return chain(std::sin(a.value), a, std::cos(a.value)); }
inline Scalar cos(const Scalar& a) { return chain(std::cos(a.value), a, -std::sin(a.value)); }

inline Scalar tanh(const Scalar& a) {
  const double y = std::tanh(a.value);
  return chain(y, a, 1 - y * y);
}

inline Scalar logistic(const Scalar& a) {
  const double y = 1 / (1 + std::exp(-a.value));
  return chain(y, a, y * (1 - y));
}

}  // namespace jetpinn::backend::reference
