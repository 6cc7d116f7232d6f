#include "problem/slips.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "expr/lexer.hpp"

namespace jetpinn::problem {
namespace {

/// Whether any value holds the word, or any key but that of `declaration`.
bool mentions(const Setting& setting, std::string_view word, const Setting& declaration) {
  if (&setting == &declaration || setting.key == "name") return false;
  return expr::has_word(setting.text, word) || expr::has_word(setting.key, word) ||
         std::any_of(setting.children.begin(), setting.children.end(),
                     [&](const Setting& child) { return mentions(child, word, declaration); });
}

std::vector<std::string> keys_from_file(const Setting& table) {
  std::vector<std::string> keys;
  for (const Setting& entry : table.children) {
    if (!entry.added) keys.push_back(entry.key);
  }
  return keys;
}

/// A definition that is not a constant may be there for `eval`.
void refuse_unused_additions(const Setting& root, const Setting& table, const expr::Scope& scope) {
  for (const Setting& entry : table.children) {
    if (!entry.added || mentions(root, entry.key, entry)) continue;
    if (table.key == "define" && !scope.graph().value_of(scope.find(entry.key)->symbol->value.id)) {
      continue;
    }
    entry.fail("is not in the file, and nothing uses it" +
               expr::suggestion(entry.key, keys_from_file(table)));
  }
}

void refuse_twin_axis(const Setting& domain, const Setting& axis) {
  for (const std::string& other : keys_from_file(domain)) {
    if (!boost::iequals(axis.key, other)) continue;
    axis.fail(fmt::format("would add an axis; did you mean '{}'?", other));
  }
}

void refuse_time_as_space(const Setting& root, const Setting& axis) {
  for (const std::string_view word : {"laplace", "boundary", "box"}) {
    for (const std::string_view key : {"equations", "conditions", "define"}) {
      const Setting* texts = root.find(key);
      if (texts == nullptr || !mentions(*texts, word, axis)) continue;
      axis.fail(fmt::format("would count as space in '{}', since only t is time; name it t", word));
    }
  }
}

}  // namespace

void refuse_slips(const Setting& root, const expr::Scope& scope) {
  for (const std::string_view key : {"define", "parameters", "shapes", "tables"}) {
    if (const Setting* table = root.find(key)) refuse_unused_additions(root, *table, scope);
  }
  const Setting& domain = *root.find("domain");
  for (const Setting& axis : domain.children) {
    if (axis.added) refuse_twin_axis(domain, axis);
    if (boost::iequals(axis.key, "time")) refuse_time_as_space(root, axis);
  }
}

}  // namespace jetpinn::problem
