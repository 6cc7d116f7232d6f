#include "problem/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "expr/parser.hpp"

namespace jetpinn::problem {
namespace {

using Kind = Setting::Kind;

std::string listing(const std::string& word, const Words& known) {
  return fmt::format("(known: {}){}", fmt::join(known, ", "), expr::suggestion(word, known));
}

}  // namespace

bool has(const Words& words, const std::string& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

void expect_table(const Setting& setting) {
  if (setting.kind != Kind::Table) setting.fail("must be a table of keys and values");
}

void expect_keys(const Setting& table, const Words& known) {
  expect_table(table);
  for (const Setting& entry : table.children) {
    if (has(known, entry.key)) continue;
    refuse_if_misplaced(entry);
    entry.origin.fail(fmt::format("unknown key '{}' {}", entry.path, listing(entry.key, known)));
  }
}

void refuse_keys(const Setting& table, const Words& keys, std::string_view needed) {
  for (const std::string& key : keys) {
    if (const Setting* entry = table.find(key))
      entry->fail(fmt::format("applies only with {}", needed));
  }
}

void refuse_if_misplaced(const Setting& entry) {
  if (has({"fields", "equations", "conditions", "periodic", "region"}, entry.key)) {
    entry.origin.fail(fmt::format(
        "'{}' is a top-level key, but is read here as '{}'; move it above the first [heading]",
        entry.key, entry.path));
  }
}

const Setting& required(const Setting& table, std::string_view key) {
  const Setting* entry = table.find(key);
  if (entry == nullptr) table.fail(fmt::format("needs '{}'", key));
  return *entry;
}

std::vector<const Setting*> items_of(const Setting& table, std::string_view key) {
  const Setting* list = table.find(key);
  return list != nullptr ? list->items() : std::vector<const Setting*>();
}

const std::vector<Setting>& named_entries(const Setting& table) {
  expect_table(table);
  for (const Setting& entry : table.children) refuse_if_misplaced(entry);
  return table.children;
}

void check_count(const Setting& setting, std::size_t count, std::size_t most) {
  if (count < 1 || count > most) {
    setting.fail(fmt::format("must have from 1 to {} entries, but has {}", most, count));
  }
}

expr::Text as_text(const Setting& setting) {
  if (setting.kind != Kind::Text) setting.fail("must be text in quotes");
  return {setting.text, setting.origin};
}

expr::Text as_expression(const Setting& setting) {
  if (setting.kind == Kind::Text) return as_text(setting);
  if (setting.kind != Kind::Number) setting.fail("must be a number, or an expression in quotes");
  if (!std::isfinite(setting.number)) setting.fail("must be finite");
  return {fmt::format("{}", setting.number), setting.origin};
}

bool as_boolean(const Setting& setting) {
  if (setting.kind != Kind::Boolean) setting.fail("must be true or false, without quotes");
  return setting.boolean;
}

double as_number(const Setting& setting, expr::Scope& scope) {
  return expr::parse_constant(scope, as_expression(setting));
}

double as_positive(const Setting& setting, expr::Scope& scope) {
  const double value = as_number(setting, scope);
  if (value <= 0) setting.fail(fmt::format("must be above 0, but is {}", value));
  return value;
}

std::int64_t as_integer(const Setting& setting, expr::Scope& scope, std::int64_t lowest,
                        std::int64_t highest) {
  constexpr double kLargestExact = 0x1p53;
  const double value = as_number(setting, scope);
  std::optional<std::int64_t> whole = setting.integer;
  if (!whole && value == std::floor(value) && std::fabs(value) <= kLargestExact) {
    whole = static_cast<std::int64_t>(value);
  }
  if (!whole || *whole < lowest || *whole > highest) {
    setting.fail(
        fmt::format("must be a whole number from {} to {}, but is {}", lowest, highest, value));
  }
  return *whole;
}

std::size_t as_choice(const Setting& setting, const Words& known) {
  const std::string word = as_text(setting).content;
  if (!has(known, word)) {
    setting.fail(fmt::format("cannot be '{}' {}", expr::abridged(word), listing(word, known)));
  }
  return std::find(known.begin(), known.end(), word) - known.begin();
}

}  // namespace jetpinn::problem
