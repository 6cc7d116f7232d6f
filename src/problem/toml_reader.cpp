#include "problem/toml_reader.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <utility>

#include "problem/toml_text.hpp"

namespace jetpinn::problem {
namespace {

using Kind = Setting::Kind;

/// `has_lines` is false for an override.
Setting convert(const toml::node& node, const std::string& name, bool has_lines, int depth) {
  Setting setting;
  setting.origin.name = name;
  if (has_lines && depth > 0) {
    setting.origin.line = static_cast<int>(node.source().begin.line);
    setting.origin.last_line = static_cast<int>(node.source().end.line);
  }
  if (depth > kMaxNesting) setting.origin.fail("tables and lists are nested too deeply here");
  if (const toml::table* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : *table) entries.emplace_back(&key, &value);
    std::stable_sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [key, value] : entries) {
      setting.children.push_back(convert(*value, name, has_lines, depth + 1));
      setting.children.back().key = key->str();
    }
  } else if (const toml::array* array = node.as_array()) {
    setting.kind = Kind::List;
    for (const toml::node& item : *array) {
      setting.children.push_back(convert(item, name, has_lines, depth + 1));
    }
  } else if (const auto* text = node.as_string()) {
    setting.kind = Kind::Text;
    setting.text = text->get();
  } else if (const auto* integer = node.as_integer()) {
    setting.kind = Kind::Number;
    setting.integer = integer->get();
    setting.number = static_cast<double>(integer->get());
  } else if (const auto* real = node.as_floating_point()) {
    setting.kind = Kind::Number;
    setting.number = real->get();
  } else {
    setting.kind = node.is_boolean() ? Kind::Boolean : Kind::Date;
    setting.boolean = node.value_or(false);
  }
  return setting;
}

[[noreturn]] void refuse_text(std::string_view text, const std::string& name,
                              const TextFault& fault) {
  const auto last_line = static_cast<int>(1 + std::count(text.begin(), text.end(), '\n'));
  expr::Text{std::string(text), {name, 1, last_line}}.fail(fault.position, fault.cause);
}

/// Lines and columns count from 1, and columns count characters.
[[noreturn]] void refuse_syntax(const toml::parse_error& error, std::string_view text,
                                const std::string& name) {
  const auto line = static_cast<int>(error.source().begin.line);
  if (error.description().find("utf-8") != std::string_view::npos) {
    expr::Origin{name, line, line}.fail("this is not UTF-8 text; save the file with that encoding");
  }
  std::size_t position = 0;
  for (int i = 1; i < line; ++i) position = text.find('\n', position) + 1;
  const std::size_t end = std::min(text.size(), text.find('\n', position));
  if (const auto fault = find_invisible_character(text.substr(0, end + 1))) {
    refuse_text(text, name, *fault);
  }
  for (unsigned column = 1; column < error.source().begin.column && position < end; ++column) {
    ++position;
    while (position < end && expr::continues_character(text[position])) ++position;
  }
  refuse_text(text, name,
              {position, fmt::format("this is not valid TOML, where expressions and words go in "
                                     "straight quotes ({})",
                                     error.description())});
}

}  // namespace

Setting parse_file(const Source& source) {
  const std::string name = source.file.empty() ? "problem" : source.file.string();
  if (source.text.size() > kLargestSource) {
    expr::Origin{name}.fail(fmt::format("a problem file has at most {} MiB", kLargestSource >> 20));
  }
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  std::string_view text = source.text;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (const auto fault = find_overlong_key(text)) refuse_text(text, name, *fault);
  if (const auto fault = find_excess_value(text)) refuse_text(text, name, *fault);
  try {
    return convert(toml::parse(source.text), name, true, 0);
  } catch (const toml::parse_error& error) {
    refuse_syntax(error, text, name);
  }
}

Setting parse_value(const std::string& text, const expr::Origin& origin) {
  std::optional<TextFault> fault = find_overlong_key(text);
  try {
    if (!fault) {
      Setting document = convert(toml::parse("value = " + text), origin.name, false, 0);
      if (document.children.size() > 1) origin.fail("one option sets one value");
      return std::move(document.children.front());
    }
  } catch (const toml::parse_error& error) {
    fault = find_invisible_character(text).value_or(
        TextFault{0, fmt::format("the value is not valid TOML ({})", error.description())});
  }
  if (text.find_first_of("[{\"'") == 0)
    expr::Text{text, origin}.fail(fault->position, fault->cause);
  Setting word;
  word.kind = Kind::Text;
  word.origin = origin;
  word.text = text;
  return word;
}

}  // namespace jetpinn::problem
