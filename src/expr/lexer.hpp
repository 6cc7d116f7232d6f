#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "expr/text.hpp"

namespace jetpinn::expr {

struct Token {
  enum class Kind { Number, Name, Symbol, Quoted, End };

  Kind kind = Kind::End;
  std::string_view spelling;
  std::size_t position = 0;
  double number = 0;

  /// Of a Quoted token, which is an argument in single or double quotes.
  std::string_view unquoted() const { return spelling.substr(1, spelling.size() - 2); }
};

/// The tokens point into `text`. The last one is End.
std::vector<Token> tokenize(const Text& text);

/// Whether this is a letter followed by letters, digits and underscores.
bool is_name(std::string_view word);
/// Whether any text holds `word`, other than as part of a longer name.
bool has_word(std::string_view text, std::string_view word);
bool is_logic_word(std::string_view word);
bool is_place_word(std::string_view word);

}  // namespace jetpinn::expr
