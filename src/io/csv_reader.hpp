#pragma once

// Columns of numbers from CSV as people and spreadsheets save it. The header is the first line
// that names every column that must be there, and it settles the delimiter: comma, semicolon or
// tab.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jetpinn::io {

inline constexpr std::size_t kLargestCsv = std::size_t{4} << 30;  // bytes

struct CsvRequest {
  std::vector<std::string> required;        // must have a number in every row
  std::vector<std::string> with_gaps = {};  // must be there too, and come back among the others
  /// The other names that a heading could stand for, in any letter case. A heading that spells one
  /// of them exactly is never taken for a required column.
  std::function<std::vector<std::string>(const std::string& heading)> other_names =
      [](const std::string&) { return std::vector<std::string>(); };
  /// Whether to read the column that stands for one of those names.
  std::function<bool(const std::string& name)> wanted = [](const std::string&) { return false; };
  std::string remedy = {};  // ends the message about a missing column
};

struct CsvColumn {
  std::string name;
  std::vector<double> values;  // NaN where the cell is empty or says NaN
};

struct CsvTable {
  std::vector<double> required;  // [row][column], in the order of the request
  std::vector<CsvColumn> others;
  std::vector<std::size_t> lines;  // of each row
  std::vector<std::string> headings;
  std::vector<std::string> ignored;  // the headings that were not read
};

/// A line for the log, if any column was ignored.
std::optional<std::string> ignored_columns_note(const std::string& file,
                                                const std::vector<std::string>& ignored);

/// Both throw InputError with the file, line and cause. A file without rows is refused.
CsvTable parse_csv(std::string_view text, const std::string& file, const CsvRequest& request);
CsvTable read_csv(const std::filesystem::path& file, const CsvRequest& request);

}  // namespace jetpinn::io
