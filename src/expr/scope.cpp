#include "expr/scope.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "expr/lexer.hpp"
#include "expr/parser.hpp"
#include "expr/vocabulary.hpp"

namespace jetpinn::expr {
namespace {

using Definitions = std::vector<Declarations::Definition>;

/// One definition's mention of another.
struct Use {
  int definition;
  std::size_t position;
};

/// A definition that waits for those it uses, of which `next` are done.
struct Visit {
  int definition;
  std::size_t next = 0;
};

std::vector<Use> uses_in(const Scope& scope, const Text& body) {
  std::vector<Use> uses;
  for (const Token& token : tokenize(body)) {
    const std::optional<Mention> mention = scope.find(token.spelling);
    if (mention && mention->symbol->kind == Symbol::Kind::Definition) {
      uses.push_back({mention->symbol->index, token.position});
    }
  }
  return uses;
}

[[noreturn]] void refuse_cycle(const Definitions& definitions, const std::vector<Visit>& path,
                               const Use& use) {
  std::string cycle;
  for (const Visit& visit : path) {
    if (cycle.empty() && visit.definition != use.definition) continue;
    cycle += definitions[visit.definition].name.content + " -> ";
  }
  cycle += definitions[use.definition].name.content;
  definitions[path.back().definition].body.fail(
      use.position, "a definition cannot depend on itself: " + abridged(cycle));
}

/// Each definition after those that it uses.
std::vector<int> dependency_order(const Scope& scope, const Definitions& definitions) {
  enum class State { Waiting, Open, Done };
  std::vector<State> states(definitions.size(), State::Waiting);
  std::vector<std::vector<Use>> uses;
  for (const auto& definition : definitions) uses.push_back(uses_in(scope, definition.body));

  std::vector<int> order;
  for (int first = 0; first < std::ssize(definitions); ++first) {
    if (states[first] == State::Done) continue;
    std::vector<Visit> path = {{first}};
    while (!path.empty()) {
      Visit& visit = path.back();
      states[visit.definition] = State::Open;
      if (visit.next == uses[visit.definition].size()) {
        states[visit.definition] = State::Done;
        order.push_back(visit.definition);
        path.pop_back();
        continue;
      }
      const Use use = uses[visit.definition][visit.next++];
      if (states[use.definition] == State::Open) refuse_cycle(definitions, path, use);
      if (states[use.definition] == State::Waiting) path.push_back({use.definition});
    }
  }
  return order;
}

}  // namespace

Scope::Scope(const Declarations& declarations) {
  for (int i = 0; i < std::ssize(declarations.axes); ++i) {
    declare(declarations.axes[i], Symbol::Kind::Axis, i, graph_.coordinate(i));
    axes_.push_back(declarations.axes[i].content);
  }
  for (int i = 0; i < std::ssize(declarations.fields); ++i) {
    declare(declarations.fields[i], Symbol::Kind::Field, i, graph_.field(i, Partial()));
  }
  for (int i = 0; i < std::ssize(declarations.definitions); ++i) {
    declare(declarations.definitions[i].name, Symbol::Kind::Definition, i, kZero);
  }
  for (const auto& [name, symbol] : symbols_) {
    if (!find_derivative(name)) continue;
    const std::size_t underscore = name.rfind('_');
    const std::string base = name.substr(0, underscore);
    Text{name, symbol.origin}.fail(
        underscore, fmt::format("'{}' reads as a derivative of '{}'; choose another name, such as "
                                "'{}{}'",
                                name, base, base, name.substr(underscore + 1)));
  }
  define_all(declarations.definitions);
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

void Scope::define_all(const Definitions& definitions) {
  for (const int index : dependency_order(*this, definitions)) {
    Parser parser(*this, definitions[index].body);
    Symbol& symbol = symbols_.at(definitions[index].name.content);
    symbol.value = parser.expression();
    parser.finish();
    symbol.loses_jump = parser.lost_jump().has_value();
  }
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
  if (base == symbols_.end() || base->second.kind == Symbol::Kind::Axis) return std::nullopt;
  Mention mention{&base->second, {}};
  for (std::size_t letter = underscore + 1; letter < name.size(); ++letter) {
    const std::optional<int> axis = find_axis(name.substr(letter, 1));
    if (!axis) return std::nullopt;
    mention.axes.push_back(*axis);
  }
  return mention;
}

}  // namespace jetpinn::expr
