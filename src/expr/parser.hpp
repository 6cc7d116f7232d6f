#pragma once

// expression = conjunction {"or" conjunction}      sum     = product {("+" | "-") product}
// conjunction = negation {"and" negation}          product = signed {("*" | "/") signed}
// negation   = "not" negation | comparison         signed  = ("+" | "-") signed | power
// comparison = sum [("<" | "<=" | ">" | ">=") sum] power   = atom [("^" | "**") signed]
//
// Tests and numbers are different types, and neither stands for the other.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/functions.hpp"
#include "expr/lexer.hpp"
#include "expr/scope.hpp"

namespace jetpinn::expr {

using Headings = std::vector<std::string>;

/// Builds one text's nodes in the scope's graph. Grammars that embed expressions drive it by parts.
class Parser {
 public:
  using Rule = Value (Parser::*)();

  /// Counts one level of nesting while it lives.
  class Level {
   public:
    explicit Level(Parser& parser);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  /// All must outlive the parser. `columns` is as for `parse_expression`.
  Parser(Scope& scope, const Text& text, Headings* columns = nullptr);

  Scope& scope() const { return scope_; }
  const Origin& origin() const { return text_.origin; }

  Value expression();
  Value negation();
  Value sum();
  Id number(Rule rule);
  Id test(Rule rule);
  /// A finite number that depends on no coordinate or field.
  double constant(Rule rule);

  const Token& peek(std::size_t ahead = 0) const;
  const Token& next();
  bool accept(std::string_view spelling);
  void close(const Token& opening);
  /// From `start` up to the next token.
  std::string_view text_since(const Token& start) const;
  /// Refuses whatever is left.
  void finish() const;
  [[noreturn]] void fail(const Token& token, std::string_view cause) const;

  /// Where the text first differentiates across a jump, itself or through a definition.
  std::optional<std::size_t> lost_jump() const { return lost_jump_; }
  /// How deeply integrals nest in the text, or in the call that starts at `call`.
  int integral_depth(const Token* call = nullptr) const;

 private:
  Value joined(std::string_view word, Opcode opcode, Rule operand);
  Value conjunction();
  Value comparison();
  Value product();
  Value signed_power();
  Value power();
  Value atom();
  Value name(const Token& token);
  Id column();
  Id as_number(const Token& start, Value value) const;
  Id as_test(const Token& start, Value value) const;
  [[noreturn]] void refuse_name(const Token& token) const;
  [[noreturn]] void refuse_leftover() const;

  // In calls.cpp. Those that take a function's name stand after its opening parenthesis.
  Value call(const Token& token, const Function& function);
  Value apply(const Token& token, const Function& function);
  Id elementary(const Function& function);
  Id diff(const Token& token);
  Id laplace(const Token& token);
  Id dn(const Token& token);
  Id normal();
  Value at(const Function& function);
  Id integral(const Token& token, const Function& function);
  Id differentiate(const Token& token, Id operand, int axis);
  Id track_jumps(const Token& token, Id operand, int axis);
  int axis();
  Id coordinate();
  void check_movable(const Token& start, Id operand, int axis) const;
  void comma(const Function& function);
  [[noreturn]] void refuse_use(const Function& function) const;

  Scope& scope_;
  Graph& graph_;
  const Text& text_;
  Headings* columns_;
  std::vector<Token> tokens_;
  std::size_t cursor_ = 0;
  int depth_ = 0;
  int nest_depth_ = 0;  // of the outermost integral that is being read
  std::optional<std::size_t> lost_jump_;
};

/// A number or a test. With `columns`, each `col('heading')` appends its heading there, and is the
/// given with that index.
Value parse_expression(Scope& scope, const Text& text, Headings* columns = nullptr);
double parse_constant(Scope& scope, const Text& text);
/// The residual of `a = b`, or of a text without `=`. It is live.
Id parse_equation(Scope& scope, const Text& text);

/// Itself or through a definition.
bool uses_integral(const Scope& scope, const Text& text);

/// Where the text first uses the normal, itself or through a definition.
std::optional<std::size_t> find_normal(const Scope& scope, const Text& text);

}  // namespace jetpinn::expr
