#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/text.hpp"
#include "problem/problem.hpp"

namespace jetpinn::problem {

/// A value of the problem file or of an override, with where it came from.
struct Setting {
  enum class Kind { Table, List, Text, Number, Boolean, Date };

  Kind kind = Kind::Table;
  std::string key;   // an item of a list has the list's key
  std::string path;  // such as "train.0.steps"; empty for the whole file
  expr::Origin origin;
  bool added = false;  // by an override; the file has no such key

  std::vector<Setting> children;  // in file order
  std::string text;
  double number = 0;
  std::optional<std::int64_t> integer;  // exact, if it was written as one
  bool boolean = false;

  /// A table's entry, or null.
  const Setting* find(std::string_view name) const;
  /// A list's items; any other value stands for a list of one.
  std::vector<const Setting*> items() const;

  /// Throws InputError, with the path as the subject of `predicate`.
  [[noreturn]] void fail(std::string_view predicate) const;
};

/// The file's settings, with the overrides applied.
Setting read_settings(const Source& source);

}  // namespace jetpinn::problem
