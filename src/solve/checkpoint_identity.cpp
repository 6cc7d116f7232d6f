#include "solve/checkpoint_identity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cctype>
#include <set>
#include <utility>

#include "problem/setting.hpp"
#include "problem/statement.hpp"
#include "solve/names.hpp"

namespace jetpinn::solver {
namespace {

using problem::Setting;
using Settings = std::map<std::string, std::string>;

constexpr std::string_view kContents = "<contents ";

std::string stand_in(const boost::crc_32_type& crc) {
  return fmt::format("{}{:08x}>", kContents, crc.checksum());
}

/// Of the rows as they were read, so that it does not matter how the file was saved.
std::string stand_in(const problem::Observations& rows) {
  boost::crc_32_type crc;
  const auto add = [&crc](const auto& values) {
    crc.process_bytes(values.data(), values.size() * sizeof(values[0]));
  };
  add(rows.coordinates);
  for (const problem::Observed& observed : rows.quantities) {
    add(observed.quantity);
    add(observed.values);
    add(observed.sigmas);
  }
  return stand_in(crc);
}

/// Of a table or polygon, without its byte order mark, spaces, blank lines and kind of line end.
std::string stand_in(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  boost::crc_32_type crc;
  bool is_new_line = true;
  for (const char c : text) {
    if (c == '\n' || c == '\r') {
      is_new_line = true;
    } else if (c != ' ') {
      if (std::exchange(is_new_line, false)) crc.process_byte('\n');
      crc.process_byte(c);
    }
  }
  return stand_in(crc);
}

/// Lists the settings. A list of one is its item, as in the file.
class Listing {
 public:
  explicit Listing(const problem::Problem& problem) {
    for (const auto& [name, text] : problem.files().copies()) tables_[name] = stand_in(text);
    for (const problem::Requirement& requirement : problem.statement().requirements) {
      if (requirement.is_data()) data_.push_back(stand_in(requirement.observations));
    }
    for (const Setting& part : problem::read_settings(problem.source()).children) {
      if (part.key != "reference") add(part.key, part.key, part);
    }
  }

  Settings take() { return std::move(settings_); }

 private:
  void add(const std::string& part, const std::string& key, const Setting& setting) {
    const bool is_budget =
        (part == "run" && (setting.key == "max_seconds" || setting.key == "tolerance")) ||
        (part == "train" && setting.key == "steps");
    if (is_budget) return;
    if (part == "data" && setting.key == "file" && next_data_ < data_.size()) {
      settings_[key] = data_[next_data_++];
    } else if (setting.kind == Setting::Kind::Table) {
      for (const Setting& entry : setting.children) add(part, key + "." + entry.key, entry);
    } else if (setting.kind == Setting::Kind::List) {
      const std::size_t count = setting.children.size();
      for (std::size_t k = 0; k < count; ++k) {
        add(part, count == 1 ? key : fmt::format("{}.{}", key, k), setting.children[k]);
      }
    } else if (setting.kind == Setting::Kind::Text) {
      settings_[key] = part == "tables" ? tables_[setting.text] : with_polygons(setting.text);
    } else {
      settings_[key] = setting.kind == Setting::Kind::Number ? fmt::to_string(setting.number)
                                                             : fmt::to_string(setting.boolean);
    }
  }

  std::string with_polygons(std::string text) const {
    for (const auto& [name, contents] : tables_) {
      for (const char quote : {'\'', '"'}) {
        const std::string quoted = quote + name + quote;
        for (auto at = text.find(quoted); at != std::string::npos; at = text.find(quoted, at)) {
          text.replace(at, quoted.size(), contents);
        }
      }
    }
    return text;
  }

  Settings tables_;  // and polygons, by name
  std::vector<std::string> data_;
  std::size_t next_data_ = 0;
  Settings settings_;
};

template <class Items>
std::string names_of(const Items& items) {
  std::vector<std::string> names;
  for (const auto& item : items) names.push_back(item.name);
  return fmt::to_string(fmt::join(names, ", "));
}

std::optional<std::string> value_of(const Settings& settings, const std::string& key) {
  const auto found = settings.find(key);
  return found == settings.end() ? std::nullopt : std::optional(found->second);
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  return text;
}

std::optional<std::string> change_of(const std::string& key, const std::optional<std::string>& was,
                                     const std::optional<std::string>& is) {
  if (was && is && without_spaces(*was) == without_spaces(*is)) return std::nullopt;
  if (was && is && was->starts_with(kContents)) {
    return fmt::format("the rows that are read from {} have changed", key);
  }
  const auto quoted = [](const std::optional<std::string>& value) {
    constexpr std::size_t kLongest = 120;
    return value ? fmt::format("'{:.{}}'", *value, kLongest) : "not set";
  };
  return fmt::format("{} was {} and is {}", key, quoted(was), quoted(is));
}

}  // namespace

Identity::Identity(const problem::Problem& problem) : settings_(Listing(problem).take()) {
  // A script may well spell out the defaults of these two.
  settings_["run.seed"] = fmt::to_string(problem.plan().seed);
  settings_["run.precision"] = name_of(problem.plan().precision);
  settings_["the order of the axes"] = names_of(problem.axes());
  settings_["the order of the unknowns"] = names_of(problem.unknowns());
  settings_["the number of stages"] = fmt::to_string(problem.plan().stages.size());
}

std::optional<std::string> Identity::difference_from(const Identity& earlier) const {
  constexpr std::size_t kMostNamed = 4;
  std::set<std::string> keys;
  for (const auto& setting : settings_) keys.insert(setting.first);
  for (const auto& setting : earlier.settings_) keys.insert(setting.first);
  std::vector<std::string> changes;
  for (const std::string& key : keys) {
    const auto change = change_of(key, value_of(earlier.settings_, key), value_of(settings_, key));
    if (change) changes.push_back(*change);
  }
  if (changes.empty()) return std::nullopt;
  if (const std::size_t count = changes.size(); count > kMostNamed) {
    changes.resize(kMostNamed);
    changes.push_back(fmt::format("and {} more", count - kMostNamed));
  }
  return fmt::to_string(fmt::join(changes, "; "));
}

std::string Identity::text() const {
  std::string lines;
  for (const auto& [key, value] : settings_) lines += key + '=' + without_spaces(value) + '\n';
  return lines;
}

void Identity::visit(const io::Archive& archive) { archive.value(settings_); }

}  // namespace jetpinn::solver
