#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/derivative.hpp"
#include "expr/graph.hpp"
#include "expr/text.hpp"

namespace jetpinn::expr {

struct Value {
  Id id = kZero;
  bool is_test = false;
};

struct Symbol {
  enum class Kind { Axis, Field, Definition };

  Kind kind = Kind::Axis;
  Origin origin;
  int index = 0;  // among its kind
  Value value;
  bool loses_jump = false;  // its text differentiates across a jump
};

/// A name as expressions use it: a symbol, differentiated along `axes`.
struct Mention {
  const Symbol* symbol = nullptr;
  std::vector<int> axes;
};

struct Declarations {
  struct Definition {
    Text name;
    Text body;
  };

  std::vector<Text> axes;
  std::vector<Text> fields;
  std::vector<Definition> definitions;  // in any order
};

/// The declared names, and the graph that holds their values.
class Scope {
 public:
  explicit Scope(const Declarations& declarations);

  Graph& graph() { return graph_; }
  const Graph& graph() const { return graph_; }
  const std::vector<std::string>& axes() const { return axes_; }
  std::vector<std::string> names() const;

  /// Knows `u` and `u_xt` alike.
  std::optional<Mention> find(std::string_view name) const;
  std::optional<int> find_axis(std::string_view name) const;

  /// Throws LimitError.
  Derivative differentiate(Id expression, int axis) {
    return differentiator_.along(graph_, expression, axis);
  }

 private:
  void declare(const Text& name, Symbol::Kind kind, int index, Id id);
  std::optional<Mention> find_derivative(std::string_view name) const;
  void define_all(const std::vector<Declarations::Definition>& definitions);

  Graph graph_;
  Differentiator differentiator_;
  std::vector<std::string> axes_;
  std::map<std::string, Symbol, std::less<>> symbols_;
};

}  // namespace jetpinn::expr
