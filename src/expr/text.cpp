#include "expr/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "jetpinn/error.hpp"

namespace jetpinn::expr {
namespace {

constexpr std::size_t kExcerpt = 72;  // bytes

std::size_t character_start(std::string_view text, std::size_t position) {
  while (position > 0 && position < text.size() && continues_character(text[position])) --position;
  return position;
}

std::string shortened(std::string_view text, std::size_t length) {
  std::string line(text.substr(0, character_start(text, length)));
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return text.size() > length ? line + "..." : line;
}

/// Insertions, deletions, replacements and swaps of neighbours cost 2, and a change of case 1.
std::size_t edit_cost(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = 2 * (i + j);
        continue;
      }
      std::size_t replace = lower(a[i - 1]) == lower(b[j - 1]) ? 1 : 2;
      if (a[i - 1] == b[j - 1]) replace = 0;
      cost[i][j] = std::min({cost[i - 1][j] + 2, cost[i][j - 1] + 2, cost[i - 1][j - 1] + replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 2);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string Origin::label() const { return line > 0 ? fmt::format("{}:{}", name, line) : name; }

void Origin::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", label(), cause));
}

void Text::fail(std::size_t position, std::string_view cause) const {
  const std::string_view before = std::string_view(content).substr(0, position);
  const std::string_view after = std::string_view(content).substr(before.size());
  const std::size_t line_start = before.rfind('\n') + 1;
  const bool cut = before.size() - line_start > kExcerpt;
  const std::size_t start = cut ? character_start(before, before.size() - kExcerpt) : line_start;
  const std::string left = (cut ? "..." : "") + shortened(before.substr(start), before.size());
  const std::string right = shortened(after.substr(0, after.find_first_of("\r\n")), kExcerpt / 2);
  const auto indent =
      std::ssize(left) - std::count_if(left.begin(), left.end(), continues_character);

  // Counted from the end, because TOML drops the line break that opens a multi-line string.
  Origin spot = origin;
  const auto breaks_after = static_cast<int>(std::count(after.begin(), after.end(), '\n'));
  spot.line = std::max(origin.line, origin.last_line - breaks_after);
  spot.fail(fmt::format("{}\n  {}{}\n  {}^", cause, left, right, std::string(indent, ' ')));
}

std::string abridged(std::string_view text) { return shortened(text, kExcerpt); }

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  const std::string* nearest = nullptr;
  std::size_t lowest = word.size() + 2;
  for (const std::string& candidate : known) {
    if (word.size() > kExcerpt || candidate.size() > kExcerpt) continue;
    const std::size_t cost = edit_cost(word, candidate);
    if (cost < lowest) {
      lowest = cost;
      nearest = &candidate;
    }
  }
  return nearest != nullptr ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

}  // namespace jetpinn::expr
