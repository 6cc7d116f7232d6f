#pragma once

// Settings as typed values. Whatever does not fit throws InputError.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "expr/scope.hpp"
#include "problem/setting.hpp"

namespace jetpinn::problem {

using Words = std::vector<std::string>;

bool has(const Words& words, const std::string& word);

void expect_table(const Setting& setting);
void expect_keys(const Setting& table, const Words& known);
/// Refuses those of `keys` that the table has.
void refuse_keys(const Setting& table, const Words& keys, std::string_view needed);
/// Refuses a top-level key that was typed below a table's heading.
void refuse_if_misplaced(const Setting& entry);
const Setting& required(const Setting& table, std::string_view key);
/// Empty if the table has no such key.
std::vector<const Setting*> items_of(const Setting& table, std::string_view key);
/// The entries of a table whose keys are the user's own names.
const std::vector<Setting>& named_entries(const Setting& table);
void check_count(const Setting& setting, std::size_t count, std::size_t most);

expr::Text as_text(const Setting& setting);
/// Text, or a number as its digits.
expr::Text as_expression(const Setting& setting);
bool as_boolean(const Setting& setting);

/// A finite number, which may be written as a constant expression.
double as_number(const Setting& setting, expr::Scope& scope);
double as_positive(const Setting& setting, expr::Scope& scope);
std::int64_t as_integer(const Setting& setting, expr::Scope& scope, std::int64_t lowest,
                        std::int64_t highest);

/// The index of the setting's word among `known`.
std::size_t as_choice(const Setting& setting, const Words& known);

/// An enumeration's words, one for each of `values`.
template <class Enum>
struct Choices {
  Words words;
  std::vector<Enum> values;

  Enum read(const Setting& setting) const { return values[as_choice(setting, words)]; }

  std::string word(Enum value) const {
    std::size_t index = 0;
    while (values[index] != value) ++index;
    return words[index];
  }
};

}  // namespace jetpinn::problem
