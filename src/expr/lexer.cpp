#include "expr/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace jetpinn::expr {
namespace {

constexpr std::size_t kMaxTokens = 4'000'000;  // enough for the most operations allowed

// Longer spellings come first.
constexpr std::string_view kSymbols[] = {"**", "<=", ">=", "+", "-", "*", "/",
                                         "^",  "(",  ")",  ",", "<", ">", "="};

// What people type or paste, as lists of spellings with a space after each, and what to write.
constexpr std::pair<std::string_view, std::string_view> kRemedies[] = {
    {"== ", "write '=' in an equation or a place; tests compare with <, <=, > and >="},
    {"!= ≠ ", "tests compare with <, <=, > and >="},
    {"& ", "write 'and'"},
    {"| ", "write 'or' between tests, and abs(x) for a magnitude"},
    {"! ", "write 'not'"},
    {"[ ] { } ", "group with round parentheses"},
    {"' ′ ″ ’ ∂ ", "write a derivative as u_x or diff(u, x)"},
    {"‘ “ ” „ ", "it is a typographic quote; write a straight one, as in polygon('file.csv')"},
    {"∇ Δ ∆ ", "write laplace(u), or derivatives such as u_x"},
    {"− – — ‐ ‑ ", "it is a typographic dash; write the plain minus sign '-'"},
    {"⁰ ¹ ² ³ ⁴ ⁵ ⁶ ⁷ ⁸ ⁹ ⁻ ⁺ ⁿ ", "write a power with '^', as in x^2"},
    {"₀ ₁ ₂ ₃ ₄ ₅ ₆ ₇ ₈ ₉ ₓ ₜ ", "write a subscript with plain characters, as in c0 or u_x"},
    {"× · ⋅ ∙ • ∗ ", "write '*'"},
    {"÷ ∕ ⁄ ", "write '/'"},
    {"≤ ", "write '<='"},
    {"≥ ", "write '>='"},
    {"π ", "write 'pi'"},
    {"√ ", "write sqrt(x)"},
    {"\u00A0 \u00AD \u2002 \u2003 \u2005 \u2009 \u200A \u202F \u200B \u2061 \u2062 \uFEFF ",
     "it is an invisible character; write a plain space"},
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool continues_name(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

[[noreturn]] void refuse_character(const Text& text, std::size_t position) {
  const std::string_view rest = std::string_view(text.content).substr(position);
  std::size_t length = rest.starts_with("==") || rest.starts_with("!=") ? 2 : 1;
  while (length < rest.size() && continues_character(rest[length])) ++length;
  const std::string spelling = abridged(rest.substr(0, length));
  std::string_view remedy = "names are written with the letters a to z, digits and underscores";
  for (const auto& entry : kRemedies) {
    const std::string list = fmt::format(" {}", entry.first);
    if (list.find(fmt::format(" {} ", spelling)) != std::string::npos) remedy = entry.second;
  }
  text.fail(position, fmt::format("unexpected '{}': {}", spelling, remedy));
}

Token read_token(const Text& text, std::size_t position, bool starts_argument) {
  const std::string_view rest = std::string_view(text.content).substr(position);
  if (starts_argument && (rest[0] == '\'' || rest[0] == '"')) {
    const std::size_t closing = rest.find(rest[0], 1);
    if (closing == std::string_view::npos) text.fail(position, "this quote is never closed");
    return {Token::Kind::Quoted, rest.substr(0, closing + 1), position};
  }
  if (is_letter(rest[0])) {
    const auto length = std::find_if_not(rest.begin(), rest.end(), continues_name) - rest.begin();
    return {Token::Kind::Name, rest.substr(0, length), position};
  }
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    double number = 0;
    const auto end = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    if (end.ec != std::errc()) text.fail(position, "this number is out of range");
    return {Token::Kind::Number, rest.substr(0, end.ptr - rest.data()), position, number};
  }
  if (!rest.starts_with("==")) {
    for (const std::string_view symbol : kSymbols) {
      if (rest.starts_with(symbol)) return {Token::Kind::Symbol, symbol, position};
    }
  }
  refuse_character(text, position);
}

}  // namespace

std::vector<Token> tokenize(const Text& text) {
  std::vector<Token> tokens;
  std::size_t end = 0;
  while (true) {
    const std::size_t start = text.content.find_first_not_of(" \t\r\n", end);
    if (start == std::string::npos) break;
    if (tokens.size() == kMaxTokens) {
      text.fail(start, fmt::format("this has more than {} numbers, names and signs", kMaxTokens));
    }
    tokens.push_back(read_token(text, start, !tokens.empty() && tokens.back().spelling == "("));
    end = start + tokens.back().spelling.size();
  }
  tokens.push_back({Token::Kind::End, "", end});
  return tokens;
}

bool is_name(std::string_view word) {
  return !word.empty() && is_letter(word[0]) &&
         std::all_of(word.begin(), word.end(), continues_name);
}

bool has_word(std::string_view text, std::string_view word) {
  const auto in_name = [&](std::size_t at) { return at < text.size() && continues_name(text[at]); };
  for (std::size_t at = text.find(word); at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    if ((at == 0 || !in_name(at - 1)) && !in_name(at + word.size())) return true;
  }
  return false;
}

bool is_logic_word(std::string_view word) { return word == "and" || word == "or" || word == "not"; }

bool is_place_word(std::string_view word) {
  return word == "boundary" || word == "interior" || word == "box";
}

}  // namespace jetpinn::expr
