#include "expr/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace jetpinn::expr {
namespace {

constexpr int kMaxNesting = 256;

constexpr std::string_view kNonFinite = "a constant in this expression is infinite or undefined";

bool is_comparison(const Token& token) {
  return token.spelling.starts_with('<') || token.spelling.starts_with('>');
}

}  // namespace

Parser::Level::Level(Parser& parser) : parser_(parser) {
  if (++parser.depth_ > kMaxNesting) {
    parser.fail(parser.peek(), fmt::format("this is nested more than {} deep", kMaxNesting));
  }
}

Parser::Parser(Scope& scope, const Text& text, Headings* columns)
    : scope_(scope),
      graph_(scope.graph()),
      text_(text),
      columns_(columns),
      tokens_(tokenize(text)) {}

const Token& Parser::peek(std::size_t ahead) const {
  return tokens_[std::min(cursor_ + ahead, tokens_.size() - 1)];
}

const Token& Parser::next() {
  const Token& token = peek();
  ++cursor_;
  return token;
}

bool Parser::accept(std::string_view spelling) {
  const bool found = peek().spelling == spelling;
  if (found) ++cursor_;
  return found;
}

void Parser::close(const Token& opening) {
  if (peek().kind == Token::Kind::End) fail(opening, "this '(' is never closed");
  if (!accept(")")) refuse_leftover();
}

std::string_view Parser::text_since(const Token& start) const {
  return std::string_view(text_.content).substr(start.position, peek().position - start.position);
}

void Parser::finish() const {
  if (peek().kind != Token::Kind::End) refuse_leftover();
}

void Parser::fail(const Token& token, std::string_view cause) const {
  text_.fail(token.position, cause);
}

void Parser::refuse_leftover() const {
  const Token& token = peek();
  if (token.spelling == ")") fail(token, "this ')' has no '('");
  if (token.spelling == ",") {
    fail(token, "unexpected ','; write decimals with a point, and several items as a list");
  }
  if (token.spelling == "=") fail(token, "unexpected '='; tests compare with <, <=, > and >=");
  if (is_logic_word(token.spelling) ||
      (token.kind == Token::Kind::Symbol && token.spelling != "(")) {
    fail(token, fmt::format("unexpected '{}'", token.spelling));
  }
  fail(token, fmt::format("an operator is missing; for a product write {}*{}",
                          abridged(tokens_[cursor_ - 1].spelling), abridged(token.spelling)));
}

Id Parser::as_number(const Token& start, Value value) const {
  if (value.is_test) fail(start, "this is a test, not a number; write where(test, 1, 0)");
  return value.id;
}

Id Parser::as_test(const Token& start, Value value) const {
  if (value.is_test) return value.id;
  if (peek().spelling == "=") refuse_leftover();
  fail(start, "this is a number, but a test such as x < 1 is needed");
}

Id Parser::number(Rule rule) {
  const Token& start = peek();
  return as_number(start, (this->*rule)());
}

Id Parser::test(Rule rule) {
  const Token& start = peek();
  return as_test(start, (this->*rule)());
}

double Parser::constant(Rule rule) {
  const Token& start = peek();
  const std::optional<double> value = graph_.value_of(number(rule));
  if (!value)
    fail(start, "this must be a constant, but it depends on an axis, a field or an unknown");
  if (!std::isfinite(*value)) fail(start, kNonFinite);
  return *value;
}

Value Parser::joined(std::string_view word, Opcode opcode, Rule operand) {
  const Token& start = peek();
  Value value = (this->*operand)();
  while (accept(word)) {
    const Id left = as_test(start, value);
    value.id = graph_.apply(opcode, left, test(operand));
  }
  return value;
}

Value Parser::expression() { return joined("or", Opcode::Or, &Parser::conjunction); }
Value Parser::conjunction() { return joined("and", Opcode::And, &Parser::negation); }

Value Parser::negation() {
  if (!accept("not")) return comparison();
  const Level level(*this);
  return {graph_.apply(Opcode::Not, test(&Parser::negation)), true};
}

Value Parser::comparison() {
  const Token& start = peek();
  const Value value = sum();
  if (!is_comparison(peek())) return value;
  const std::string_view relation = next().spelling;
  Id smaller = as_number(start, value);
  Id larger = number(&Parser::sum);
  if (is_comparison(peek())) fail(peek(), "comparisons do not chain; write a < x and x < b");
  if (relation.starts_with('>')) std::swap(smaller, larger);
  const Opcode opcode = relation.ends_with('=') ? Opcode::LessEqual : Opcode::Less;
  return {graph_.apply(opcode, smaller, larger), true};
}

Value Parser::sum() {
  const Token& start = peek();
  Value value = product();
  while (peek().spelling == "+" || peek().spelling == "-") {
    const Opcode opcode = next().spelling == "+" ? Opcode::Add : Opcode::Subtract;
    const Id left = as_number(start, value);
    value.id = graph_.apply(opcode, left, number(&Parser::product));
  }
  return value;
}

Value Parser::product() {
  const Token& start = peek();
  Value value = signed_power();
  while (peek().spelling == "*" || peek().spelling == "/") {
    const Opcode opcode = next().spelling == "*" ? Opcode::Multiply : Opcode::Divide;
    const Id left = as_number(start, value);
    value.id = graph_.apply(opcode, left, number(&Parser::signed_power));
  }
  return value;
}

Value Parser::signed_power() {
  if (peek().spelling != "+" && peek().spelling != "-") return power();
  const double sign = next().spelling == "+" ? 1 : -1;
  const Level level(*this);
  return {graph_.scale(sign, number(&Parser::signed_power))};
}

Value Parser::power() {
  const Token& start = peek();
  try {
    check_node_count(graph_.size());
    const Value value = atom();
    if (!accept("^") && !accept("**")) return value;
    const Level level(*this);
    const Id base = as_number(start, value);
    return {graph_.apply(Opcode::Power, base, number(&Parser::signed_power))};
  } catch (const LimitError& error) {
    fail(start, error.what());
  }
}

Value Parser::atom() {
  const Token& token = next();
  if (token.kind == Token::Kind::Number) return {graph_.constant(token.number)};
  if (token.kind == Token::Kind::Name && !is_logic_word(token.spelling)) return name(token);
  if (token.spelling != "(") fail(token, "expected a number, a name or '(' here");
  const Level level(*this);
  const Value value = expression();
  close(token);
  return value;
}

Value Parser::name(const Token& token) {
  if (const Function* function = find_function(token.spelling)) return call(token, *function);
  if (columns_ != nullptr && token.spelling == "col" && peek().spelling == "(") return {column()};
  if (token.spelling == "pi") return {graph_.constant(std::numbers::pi)};
  const std::optional<Mention> mention = scope_.find(token.spelling);
  if (!mention) refuse_name(token);
  if (mention->symbol->kind == Symbol::Kind::Shape) {
    fail(token, fmt::format("'{0}' is a shape, not a number or test; write inside({0})",
                            abridged(token.spelling)));
  }
  if (peek().spelling == "(") {
    fail(peek(),
         fmt::format("'{0}' takes no arguments; write {0} alone, or {0}*(...) for a product",
                     abridged(token.spelling)));
  }
  if (mention->symbol->loses_jump && !lost_jump_) lost_jump_ = token.position;
  Value value = mention->symbol->value;
  for (const int axis : mention->axes) {
    value.id = differentiate(token, as_number(token, value), axis);
  }
  return value;
}

Id Parser::column() {
  const Token& opening = next();
  const Token& heading = next();
  if (heading.kind != Token::Kind::Quoted || heading.unquoted().empty()) {
    fail(heading, "write a column's heading in quotes, as in col('x [mm]')");
  }
  close(opening);
  columns_->emplace_back(heading.unquoted());
  return graph_.given(static_cast<int>(columns_->size()) - 1);
}

void Parser::refuse_name(const Token& token) const {
  const std::string word = abridged(token.spelling);
  if (peek().spelling == "(") {
    const std::string hint = suggestion(word == "ln" ? "log" : word, function_names());
    fail(token, fmt::format("unknown function '{}'{}", word, hint));
  }
  if (is_place_word(word)) fail(token, fmt::format("'{}' is a place, not a number or test", word));
  const std::size_t underscore = word.rfind('_');
  const std::string base = word.substr(0, underscore);
  std::vector<std::string> known = scope_.names();
  std::string hint;
  if (underscore != std::string::npos) {
    const std::string suffix = word.substr(underscore);
    for (const std::string& other : scope_.names()) {
      if (scope_.find(other + suffix)) known.push_back(other + suffix);
    }
    if (scope_.find(base)) {
      const std::string& axis = scope_.axes().front();
      hint =
          fmt::format(" (in a derivative each letter after '_' is an axis; or write diff({}, {}))",
                      base, scope_.find_axis(suffix.substr(1)) ? suffix.substr(1) : axis);
    }
  }
  known.insert(known.end(), {"pi", "boundary", "interior"});
  fail(token, fmt::format("unknown name '{}'{}{}", word, hint, suggestion(word, known)));
}

Value parse_expression(Scope& scope, const Text& text, Headings* columns) {
  Parser parser(scope, text, columns);
  const Value value = parser.expression();
  parser.finish();
  if (scope.graph()[value.id].non_finite) text.fail(0, kNonFinite);
  return value;
}

double parse_constant(Scope& scope, const Text& text) {
  Parser parser(scope, text);
  const double value = parser.constant(&Parser::expression);
  parser.finish();
  return value;
}

Id parse_equation(Scope& scope, const Text& text) {
  Parser parser(scope, text);
  Id residual = parser.number(&Parser::sum);
  if (parser.accept("=")) residual = scope.graph().subtract(residual, parser.number(&Parser::sum));
  if (parser.peek().spelling == "=") {
    parser.fail(parser.peek(), R"(an equation has one '='; write the list ["a = b", "b = c"])");
  }
  if (is_comparison(parser.peek()))
    parser.fail(parser.peek(), "an equation cannot be an inequality");
  parser.finish();
  if (const std::optional<std::size_t> position = parser.lost_jump()) {
    text.fail(
        *position,
        "this differentiates across a jump (of where, sign or floor, or in the slope of abs, "
        "min, max or a table), which would lose the flux condition there. Give each side its own "
        "field and equation, and join them with a condition such as "
        R"({ on = "x = 0.5", equations = ["T1 = T2", "k1*T1_x = k2*T2_x"] }. )"
        "If nothing jumps, differentiate inside the branches");
  }
  if (scope.graph()[residual].non_finite) text.fail(0, kNonFinite);
  if (!scope.graph()[residual].live) text.fail(0, "this equation does not depend on any field");
  return residual;
}

bool uses_integral(const Scope& scope, const Text& text) {
  return std::ranges::any_of(tokenize(text), [&](const Token& token) {
    const std::optional<Mention> mention = scope.find(token.spelling);
    return token.spelling == "integral" || (mention && mention->symbol->integrals > 0);
  });
}

std::optional<std::size_t> find_normal(const Scope& scope, const Text& text) {
  for (const Token& token : tokenize(text)) {
    const std::optional<Mention> mention = scope.find(token.spelling);
    const bool defined = mention && scope.graph()[mention->symbol->value.id].has_normal;
    if (defined || token.spelling == "dn" || token.spelling == "normal") return token.position;
  }
  return std::nullopt;
}

}  // namespace jetpinn::expr
