#pragma once

// expression = conjunction {"or" conjunction}      sum     = product {("+" | "-") product}
// conjunction = negation {"and" negation}          product = signed {("*" | "/") signed}
// negation   = "not" negation | comparison         signed  = ("+" | "-") signed | power
// comparison = sum [("<" | "<=" | ">" | ">=") sum] power   = atom [("^" | "**") signed]
//
// Tests and numbers are different types, and neither stands for the other.

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "expr/lexer.hpp"
#include "expr/scope.hpp"
#include "expr/vocabulary.hpp"

namespace jetpinn::expr {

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

  /// Both must outlive the parser.
  Parser(Scope& scope, const Text& text);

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
  /// Refuses whatever is left.
  void finish() const;
  [[noreturn]] void fail(const Token& token, std::string_view cause) const;

  /// Where the text first differentiates across a jump, itself or through a definition.
  std::optional<std::size_t> lost_jump() const { return lost_jump_; }

 private:
  Value joined(std::string_view word, Opcode opcode, Rule operand);
  Value conjunction();
  Value comparison();
  Value product();
  Value signed_power();
  Value power();
  Value atom();
  Value name(const Token& token);
  Id call(const Token& token, const Function& function);
  Id diff(const Token& token);
  Id laplace(const Token& token);
  Id differentiate(const Token& token, Id operand, int axis);
  Id as_number(const Token& start, Value value) const;
  Id as_test(const Token& start, Value value) const;
  [[noreturn]] void refuse_name(const Token& token) const;
  [[noreturn]] void refuse_leftover() const;

  Scope& scope_;
  Graph& graph_;
  const Text& text_;
  std::vector<Token> tokens_;
  std::size_t cursor_ = 0;
  int depth_ = 0;
  std::optional<std::size_t> lost_jump_;
};

/// A number or a test.
Value parse_expression(Scope& scope, const Text& text);
double parse_constant(Scope& scope, const Text& text);
/// The residual of `a = b`, or of a text without `=`. It depends on a field.
Id parse_equation(Scope& scope, const Text& text);

}  // namespace jetpinn::expr
