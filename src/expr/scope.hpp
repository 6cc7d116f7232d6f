#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/derivative.hpp"
#include "expr/graph.hpp"
#include "expr/table.hpp"
#include "expr/text.hpp"

namespace jetpinn::expr {

class Parser;

struct Value {
  Id id = kZero;
  bool is_test = false;
};

struct Symbol {
  enum class Kind { Axis, Field, Unknown, Definition, Table, Shape };

  Kind kind = Kind::Axis;
  Origin origin;
  int index = 0;  // among its kind; parameters are axes
  Value value;
  bool loses_jump = false;  // its text differentiates across a jump
  int integrals = 0;        // how deeply they nest in its text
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

  struct Table {
    Text name;
    std::vector<Text> arguments;  // names, one for each of the grid's axes
    Grid grid;
  };

  std::vector<Text> axes;  // of the domain
  std::vector<Text> fields;
  std::vector<Definition> definitions;  // in any order
  std::vector<Text> parameters = {};    // further axes, after the domain's
  /// By field, the axes that it depends on (with t in discrete time too). Empty means all, for all.
  std::vector<std::vector<int>> field_axes = {};
  std::vector<Text> unknowns = {};
  std::vector<Table> tables = {};
  /// The scope only reserves these names, refuses cycles among them, and sees to it that what a
  /// body uses is defined before `read_shape` meets the name.
  std::vector<Definition> shapes = {};
  /// Reads the shape expression of an `inside(...)`, up to the closing parenthesis. It is called
  /// while the scope is being built, if a definition has one, and by every copy of the scope.
  std::function<ShapeTest(Parser&)> read_shape = {};
};

/// The declared names, and the graph that holds their values.
class Scope {
 public:
  explicit Scope(const Declarations& declarations);

  Graph& graph() { return graph_; }
  const Graph& graph() const { return graph_; }
  /// The domain's, and then the parameters.
  const std::vector<std::string>& axes() const { return axes_; }
  const std::vector<int>& space_axes() const { return space_axes_; }
  std::vector<std::string> names() const;

  /// Knows `u` and `u_xt` alike.
  std::optional<Mention> find(std::string_view name) const;
  std::optional<int> find_axis(std::string_view name) const;

  /// Throws LimitError.
  Derivative differentiate(Id expression, int axis) {
    return differentiator_.along(graph_, expression, axis);
  }

  /// From now on every integral has over twice its nodes, in the definitions too. Ids stay valid.
  void refine_integrals();
  int quadrature_nodes(int stated) const { return is_refined_ ? 2 * stated + 1 : stated; }

  /// The test for the shape expression at which `parser` stands.
  Id read_inside(Parser& parser);

 private:
  void declare(const Text& name, Symbol::Kind kind, int index, Id id);
  std::optional<Mention> find_derivative(std::string_view name) const;
  void refuse_names_of_derivatives() const;
  void define(const Declarations::Definition& definition);
  void define(const Declarations::Table& table);

  Graph graph_;
  Differentiator differentiator_;
  std::vector<std::string> axes_;
  std::vector<int> space_axes_;
  std::map<std::string, Symbol, std::less<>> symbols_;
  std::function<ShapeTest(Parser&)> read_shape_;
  std::map<std::string, Id> insides_;                     // by the text of their shapes
  std::vector<Declarations::Definition> with_integrals_;  // each after those that it uses
  bool is_refined_ = false;
};

}  // namespace jetpinn::expr
