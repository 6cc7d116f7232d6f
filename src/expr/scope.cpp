#include "expr/scope.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "expr/lexer.hpp"
#include "expr/parser.hpp"

namespace jetpinn::expr {
namespace {

/// A definition, table or shape: a name with the texts that it is made from.
struct Dependent {
  const Text* name;
  std::vector<const Text*> texts;
};

using Dependents = std::vector<Dependent>;

/// One's mention of another.
struct Use {
  int dependent;
  const Text* text;
  std::size_t position;
};

/// One that waits for those it uses, of which `next` are done.
struct Visit {
  int dependent;
  std::size_t next = 0;
};

Dependents dependents_of(const Declarations& declarations) {
  Dependents dependents;
  for (const auto* list : {&declarations.definitions, &declarations.shapes}) {
    for (const auto& entry : *list) dependents.push_back({&entry.name, {&entry.body}});
  }
  for (const Declarations::Table& table : declarations.tables) {
    dependents.push_back({&table.name, {}});
    for (const Text& argument : table.arguments) dependents.back().texts.push_back(&argument);
  }
  return dependents;
}

bool is_reserved(std::string_view word) {
  return word == "pi" || is_logic_word(word) || is_place_word(word) ||
         find_function(word) != nullptr;
}

const Symbol* symbol_of(const Scope& scope, std::string_view name) {
  const std::optional<Mention> mention = scope.find(name);
  return mention ? mention->symbol : nullptr;
}

std::vector<std::vector<Use>> uses_among(const Scope& scope, const Dependents& dependents) {
  std::map<const Symbol*, int> numbers;
  for (int i = 0; i < std::ssize(dependents); ++i) {
    numbers[symbol_of(scope, dependents[i].name->content)] = i;
  }
  std::vector<std::vector<Use>> uses(dependents.size());
  for (std::size_t i = 0; i < dependents.size(); ++i) {
    for (const Text* text : dependents[i].texts) {
      for (const Token& token : tokenize(*text)) {
        const auto used = numbers.find(symbol_of(scope, token.spelling));
        if (used != numbers.end()) uses[i].push_back({used->second, text, token.position});
      }
    }
  }
  return uses;
}

[[noreturn]] void refuse_cycle(const Dependents& dependents, const std::vector<Visit>& path,
                               const Use& use) {
  std::string cycle;
  for (const Visit& visit : path) {
    if (cycle.empty() && visit.dependent != use.dependent) continue;
    cycle += dependents[visit.dependent].name->content + " -> ";
  }
  cycle += dependents[use.dependent].name->content;
  use.text->fail(use.position, "a definition cannot depend on itself: " + abridged(cycle));
}

/// Each after those that it uses.
std::vector<const Symbol*> dependency_order(const Scope& scope, const Dependents& dependents) {
  enum class State { Waiting, Open, Done };
  std::vector<State> states(dependents.size(), State::Waiting);
  const std::vector<std::vector<Use>> uses = uses_among(scope, dependents);

  std::vector<const Symbol*> order;
  for (int first = 0; first < std::ssize(dependents); ++first) {
    if (states[first] == State::Done) continue;
    std::vector<Visit> path = {{first}};
    while (!path.empty()) {
      Visit& visit = path.back();
      states[visit.dependent] = State::Open;
      if (visit.next == uses[visit.dependent].size()) {
        states[visit.dependent] = State::Done;
        order.push_back(symbol_of(scope, dependents[visit.dependent].name->content));
        path.pop_back();
        continue;
      }
      const Use use = uses[visit.dependent][visit.next++];
      if (states[use.dependent] == State::Open) refuse_cycle(dependents, path, use);
      if (states[use.dependent] == State::Waiting) path.push_back({use.dependent});
    }
  }
  return order;
}

}  // namespace

Scope::Scope(const Declarations& declarations)
    : graph_(declarations.field_axes), read_shape_(declarations.read_shape) {
  using Kind = Symbol::Kind;
  for (const auto* list : {&declarations.axes, &declarations.parameters}) {
    for (const Text& name : *list) {
      const int axis = static_cast<int>(axes_.size());
      declare(name, Kind::Axis, axis, graph_.coordinate(axis));
      axes_.push_back(name.content);
      if (list == &declarations.axes && name.content != "t") space_axes_.push_back(axis);
    }
  }
  for (int i = 0; i < std::ssize(declarations.fields); ++i) {
    declare(declarations.fields[i], Kind::Field, i, graph_.field(i, Partial()));
  }
  for (int i = 0; i < std::ssize(declarations.unknowns); ++i) {
    declare(declarations.unknowns[i], Kind::Unknown, i, graph_.unknown(i));
  }
  const auto declare_all = [this](const auto& entries, Kind kind) {
    for (int i = 0; i < std::ssize(entries); ++i) declare(entries[i].name, kind, i, kZero);
  };
  declare_all(declarations.definitions, Kind::Definition);
  declare_all(declarations.tables, Kind::Table);
  declare_all(declarations.shapes, Kind::Shape);
  refuse_names_of_derivatives();
  for (const Symbol* symbol : dependency_order(*this, dependents_of(declarations))) {
    if (symbol->kind == Kind::Definition) define(declarations.definitions[symbol->index]);
    if (symbol->kind == Kind::Table) define(declarations.tables[symbol->index]);
    if (symbol->integrals > 0) with_integrals_.push_back(declarations.definitions[symbol->index]);
  }
}

void Scope::refine_integrals() {
  is_refined_ = true;
  for (const Declarations::Definition& definition : with_integrals_) define(definition);
}

void Scope::refuse_names_of_derivatives() const {
  for (const auto& [name, symbol] : symbols_) {
    if (!find_derivative(name)) continue;
    const std::size_t underscore = name.rfind('_');
    const std::string base = name.substr(0, underscore);
    Text{name, symbol.origin}.fail(
        underscore, fmt::format("'{}' reads as a derivative of '{}'; choose another name, such as "
                                "'{}{}'",
                                name, base, base, name.substr(underscore + 1)));
  }
}

void Scope::declare(const Text& name, Symbol::Kind kind, int index, Id id) {
  if (!is_name(name.content)) {
    name.fail(0, "a name is a letter from a to z, followed by letters, digits and underscores");
  }
  if (is_reserved(name.content)) {
    name.fail(0, fmt::format("'{}' has a built-in meaning; choose another name", name.content));
  }
  const auto [entry, is_new] =
      symbols_.try_emplace(name.content, Symbol{kind, name.origin, index, {id}});
  if (!is_new) {
    name.fail(0, fmt::format("'{}' is already declared at {}; choose another name", name.content,
                             entry->second.origin.label()));
  }
}

void Scope::define(const Declarations::Definition& definition) {
  Parser parser(*this, definition.body);
  Symbol& symbol = symbols_.at(definition.name.content);
  symbol.value = parser.expression();
  parser.finish();
  symbol.loses_jump = parser.lost_jump().has_value();
  symbol.integrals = parser.integral_depth();
}

void Scope::define(const Declarations::Table& table) {
  Symbol& symbol = symbols_.at(table.name.content);
  std::vector<Id> arguments;
  for (const Text& argument : table.arguments) {
    Parser parser(*this, argument);
    arguments.push_back(parser.number(&Parser::expression));
    parser.finish();
    symbol.loses_jump |= parser.lost_jump().has_value();
  }
  symbol.value.id = interpolate(graph_, table.grid, arguments);
}

Id Scope::read_inside(Parser& parser) {
  const Token& start = parser.peek();
  if (!read_shape_) parser.fail(start, "there are no shapes here");
  ShapeTest shape = read_shape_(parser);
  const auto [entry, is_new] = insides_.try_emplace(std::string(parser.text_since(start)));
  if (is_new) {
    Site site;
    for (const int axis : shape.axes) site[axis] = graph_.coordinate(axis);
    entry->second = graph_.inside(graph_.add_shape(std::move(shape)), site);
  }
  return entry->second;
}

std::vector<std::string> Scope::names() const {
  std::vector<std::string> names;
  names.reserve(symbols_.size());
  for (const auto& entry : symbols_) names.push_back(entry.first);
  return names;
}

std::optional<Mention> Scope::find(std::string_view name) const {
  const auto entry = symbols_.find(name);
  if (entry != symbols_.end()) return Mention{&entry->second, {}};
  return find_derivative(name);
}

std::optional<int> Scope::find_axis(std::string_view name) const {
  const auto axis = std::find(axes_.begin(), axes_.end(), name);
  if (axis == axes_.end()) return std::nullopt;
  return static_cast<int>(axis - axes_.begin());
}

std::optional<Mention> Scope::find_derivative(std::string_view name) const {
  const std::size_t underscore = name.rfind('_');
  if (underscore == std::string_view::npos || underscore + 1 == name.size()) return std::nullopt;
  const auto base = symbols_.find(name.substr(0, underscore));
  if (base == symbols_.end()) return std::nullopt;
  const Symbol::Kind kind = base->second.kind;
  if (kind == Symbol::Kind::Axis || kind == Symbol::Kind::Shape) return std::nullopt;
  Mention mention{&base->second, {}};
  for (std::size_t letter = underscore + 1; letter < name.size(); ++letter) {
    const std::optional<int> axis = find_axis(name.substr(letter, 1));
    if (!axis) return std::nullopt;
    mention.axes.push_back(*axis);
  }
  return mention;
}

}  // namespace jetpinn::expr
