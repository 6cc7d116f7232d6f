#pragma once

// What users wrote, and how to tell them what is wrong with it.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace jetpinn::expr {

struct Origin {
  std::string name;  // a file, or a command-line option
  int line = 0;      // 0 where there are no lines
  int last_line = 0;

  std::string label() const;
  /// Throws InputError.
  [[noreturn]] void fail(std::string_view cause) const;
};

struct Text {
  std::string content;
  Origin origin;

  /// Throws InputError, with a caret under the byte at `position`.
  [[noreturn]] void fail(std::size_t position, std::string_view cause) const;
};

/// The start of `text` on one line, fit to stand in a message.
std::string abridged(std::string_view text);

/// "; did you mean 'x'?" for the nearest of `known`, or nothing if none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

inline bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

}  // namespace jetpinn::expr
