#include "problem/setting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "problem/toml_reader.hpp"
#include "problem/toml_text.hpp"

namespace jetpinn::problem {
namespace {

using Kind = Setting::Kind;

std::optional<std::size_t> as_index(std::string_view part) {
  std::size_t index = 0;
  const auto end = std::from_chars(part.data(), part.data() + part.size(), index);
  if (end.ec != std::errc() || end.ptr != part.data() + part.size()) return std::nullopt;
  return index;
}

Setting& append(Setting& parent, std::string_view key, const expr::Origin& origin) {
  Setting& child = parent.children.emplace_back();
  child.key = key;
  child.origin = origin;
  child.added = true;
  return child;
}

Setting& item_at(Setting& parent, std::size_t index, const expr::Origin& origin) {
  if (parent.kind != Kind::List) {
    Setting list;
    list.kind = Kind::List;
    list.key = parent.key;
    list.origin = parent.origin;
    if (parent.kind != Kind::Table || !parent.children.empty()) list.children.push_back(parent);
    parent = std::move(list);
  }
  const std::size_t size = parent.children.size();
  if (index > size) {
    origin.fail(fmt::format("'{}' has {} entries, so the highest index to set is {}", parent.key,
                            size, size));
  }
  return index < size ? parent.children[index] : append(parent, parent.key, origin);
}

Setting& entry_at(Setting& parent, std::string_view key, const expr::Origin& origin) {
  if (parent.kind == Kind::List) {
    origin.fail(fmt::format("'{0}' is a list; give an index, as in {0}.0.{1}", parent.key, key));
  }
  if (parent.kind != Kind::Table) origin.fail(fmt::format("'{}' is not a table", parent.key));
  for (Setting& child : parent.children) {
    if (child.key == key) return child;
  }
  return append(parent, key, origin);
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

void apply_override(Setting& root, std::string_view assignment, bool is_built) {
  const expr::Origin origin{(is_built ? "" : "--set ") + expr::abridged(assignment)};
  const std::size_t equals = assignment.find('=');
  const std::string_view path = trimmed(assignment.substr(0, equals));
  const std::string_view value = trimmed(assignment.substr(equals + 1));
  constexpr std::string_view kUsage = "write key=value, as in --set network.width=50";
  if (equals == std::string_view::npos || value.empty()) origin.fail(kUsage);
  for (const auto& fault : {find_overlong_key(path), find_invisible_character(path)}) {
    if (fault) expr::Text{std::string(path), origin}.fail(fault->position, fault->cause);
  }

  Setting* target = &root;
  for (std::size_t start = 0, depth = 0; start <= path.size(); ++depth) {
    const std::string_view part = path.substr(start, path.find('.', start) - start);
    if (part.empty() || depth > kMaxNesting) origin.fail(kUsage);
    const std::optional<std::size_t> index = as_index(part);
    target =
        index && depth > 0 ? &item_at(*target, *index, origin) : &entry_at(*target, part, origin);
    start += part.size() + 1;
  }
  Setting replacement = parse_value(std::string(value), origin);
  replacement.key = target->key;
  replacement.added = target->added;
  *target = std::move(replacement);
}

void assign_paths(Setting& parent) {
  for (std::size_t i = 0; i < parent.children.size(); ++i) {
    Setting& child = parent.children[i];
    if (parent.kind == Kind::List) child.key = parent.key;
    const std::string part =
        parent.kind == Kind::List ? std::to_string(i) : expr::abridged(child.key);
    child.path = parent.path.empty() ? part : parent.path + "." + part;
    assign_paths(child);
  }
}

/// What code has set has no line, so its key says where it is.
void name_by_keys(Setting& parent) {
  for (Setting& child : parent.children) {
    if (child.origin.line == 0) child.origin.name = child.path;
    name_by_keys(child);
  }
}

/// Without a file, a table that was set key by key has nothing that a key could be a slip for.
void accept_new_tables(Setting& root) {
  for (Setting& table : root.children) {
    if (!std::ranges::all_of(table.children, &Setting::added)) continue;
    for (Setting& entry : table.children) entry.added = false;
  }
}

}  // namespace

const Setting* Setting::find(std::string_view name) const {
  for (const Setting& child : children) {
    if (child.key == name) return &child;
  }
  return nullptr;
}

std::vector<const Setting*> Setting::items() const {
  if (kind != Kind::List) return {this};
  std::vector<const Setting*> pointers;
  pointers.reserve(children.size());
  for (const Setting& child : children) pointers.push_back(&child);
  return pointers;
}

void Setting::fail(std::string_view predicate) const {
  if (origin.name == path) origin.fail(fmt::format("this {}", predicate));
  origin.fail(fmt::format("{} {}", path.empty() ? "the problem" : "'" + path + "'", predicate));
}

Setting read_settings(const Source& source) {
  Setting root = parse_file(source);
  for (const std::string& assignment : source.overrides) {
    apply_override(root, assignment, source.is_built);
  }
  assign_paths(root);
  if (source.is_built) name_by_keys(root);
  if (source.text.empty()) accept_new_tables(root);
  return root;
}

}  // namespace jetpinn::problem
