#include "io/csv_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <optional>
#include <utility>

#include "io/csv_numbers.hpp"
#include "io/csv_records.hpp"
#include "io/files.hpp"
#include "jetpinn/error.hpp"

namespace jetpinn::io {
namespace {

constexpr std::size_t kLastHeaderLine = 1000;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

using Names = std::vector<std::string>;

struct Header {
  std::size_t line = 0;
  char delimiter = ',';
  Names headings;
  Names missing;          // the required names that it lacks
  std::string_view body;  // the text after it; all of it if there is none
};

bool has(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// Up to the last one that is not empty.
std::size_t filled_cells(const Names& cells) {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

/// Short, and without control characters, for a message.
std::string excerpt(const std::string& cell) {
  constexpr std::size_t kLongest = 60;
  std::string shown = cell.substr(0, kLongest);
  if (cell.size() > kLongest) shown += "...";
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < ' '; }, '?');
  return shown;
}

Names headings_in(std::string_view line, char delimiter) {
  // NumPy and COMSOL write the header as a comment.
  if (line.starts_with('#') || line.starts_with('%')) line.remove_prefix(1);
  CsvRecords records(line, delimiter, 1);
  return records.next() == CsvRecords::Status::Record ? records.cells() : Names();
}

Names missing_from(const Names& headings, Names required) {
  std::erase_if(required, [&](const std::string& name) {
    return std::any_of(headings.begin(), headings.end(),
                       [&](const std::string& heading) { return boost::iequals(heading, name); });
  });
  return required;
}

/// The first line that has all the required names, or else the one that comes closest.
Header find_header(std::string_view text, const Names& required) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Header best{.line = 0, .headings = {}, .missing = required, .body = text};
  for (std::size_t line = 1; line <= kLastHeaderLine && !best.missing.empty(); ++line) {
    const std::string_view content = take_line(text);
    // A lone heading keeps the tab, so that the commas below it are decimal marks.
    for (const char delimiter : {'\t', ';', ','}) {
      Names headings = headings_in(content, delimiter);
      Names missing = missing_from(headings, required);
      const bool splits_further = line == best.line && missing.size() == best.missing.size() &&
                                  headings.size() > best.headings.size();
      if (missing.size() < best.missing.size() || splits_further) {
        best = {line, delimiter, std::move(headings), std::move(missing), text};
      }
    }
  }
  return best;
}

Names names_to_find(const CsvRequest& request) {
  Names names = request.required;
  names.insert(names.end(), request.with_gaps.begin(), request.with_gaps.end());
  return names;
}

class Reader {
 public:
  Reader(std::string_view text, std::string file, const CsvRequest& request)
      : file_(std::move(file)),
        request_(request),
        sought_(names_to_find(request)),
        header_(find_header(text, sought_)),
        numbers_(header_.delimiter == ';' ? ',' : '.') {}

  CsvTable read() && {
    choose_columns();
    CsvRecords records(header_.body, header_.delimiter, header_.line + 1);
    for (auto status = records.next(); status != CsvRecords::Status::End; status = records.next()) {
      if (status == CsvRecords::Status::BadQuote) {
        refuse(records.line(), "a quote opens in this row and is not closed properly");
      }
      read_row(records.cells(), records.line());
    }
    if (table_.lines.empty()) refuse(header_.line, "there are no rows below the header");
    if (const auto doubt = numbers_.doubt()) refuse(doubt->line, doubt->cause);
    return std::move(table_);
  }

 private:
  [[noreturn]] void refuse(std::size_t line, const std::string& cause) const {
    throw InputError(fmt::format("{}:{}: {}", file_, line, cause));
  }

  /// The name that a heading stands for, or "". The exact spelling wins, here or in another column.
  std::string name_of(const std::string& heading) const {
    if (has(sought_, heading)) return heading;
    Names names = request_.other_names(heading);
    if (has(names, heading)) return heading;
    for (const std::string& name : sought_) {
      if (boost::iequals(name, heading) && !has(names, name)) names.push_back(name);
    }
    std::erase_if(names, [&](const std::string& name) { return has(header_.headings, name); });
    if (names.size() > 1) {
      refuse(header_.line, fmt::format("the column '{}' could be '{}'; use the exact letter case",
                                       heading, fmt::join(names, "' or '")));
    }
    return names.empty() ? "" : names.front();
  }

  void choose_columns() {
    if (header_.line == 0) {
      refuse(1, fmt::format("found no header with the columns {}; the first line is '{}'. Name "
                            "the columns, and save the file as UTF-8 text, separated by commas, "
                            "semicolons or tabs{}",
                            fmt::join(sought_, ", "), excerpt(std::string(take_line(header_.body))),
                            request_.remedy));
    }
    Names names;
    for (const std::string& heading : header_.headings) {
      const std::string name = heading.empty() ? "" : name_of(heading);
      const bool is_required = has(request_.required, name);
      const bool is_other =
          !is_required && !name.empty() && (has(sought_, name) || request_.wanted(name));
      if ((is_required || is_other) && has(names, name)) {
        refuse(header_.line, fmt::format("the column '{}' appears twice", name));
      }
      if (is_other) {
        other_cells_.push_back(names.size());
        table_.others.push_back({name, {}});
      } else if (!is_required && !heading.empty()) {
        table_.ignored.push_back(excerpt(heading));
      }
      names.push_back(name);
    }
    table_.headings = header_.headings;
    for (const std::string& name : sought_) {
      if (!has(names, name)) refuse_missing(name);
    }
    for (const std::string& name : request_.required) {
      required_cells_.push_back(std::find(names.begin(), names.end(), name) - names.begin());
    }
  }

  [[noreturn]] void refuse_missing(const std::string& name) const {
    const std::string hint =
        has(header_.missing, name)
            ? request_.remedy
            : "; letter case matters here, because two names differ only in it";
    refuse(header_.line,
           fmt::format("there is no column '{}' in the header '{}'{}", name,
                       excerpt(fmt::to_string(fmt::join(header_.headings, ", "))), hint));
  }

  void read_row(const Names& cells, std::size_t line) {
    const std::size_t filled = filled_cells(cells);
    if (filled == 0) return;
    const std::size_t width = filled_cells(header_.headings);
    if (cells.size() < width || filled > width) {
      refuse(line,
             fmt::format("the header has {} columns, but this row has {}", width, cells.size()));
    }
    for (const std::size_t cell : required_cells_) {
      const double value = number(cells, cell, line);
      if (std::isnan(value)) {
        refuse(line, fmt::format("column '{}' needs a number in every row, but is {}",
                                 header_.headings[cell], cells[cell].empty() ? "empty" : "NaN"));
      }
      table_.required.push_back(value);
    }
    for (std::size_t k = 0; k < other_cells_.size(); ++k) {
      table_.others[k].values.push_back(number(cells, other_cells_[k], line));
    }
    table_.lines.push_back(line);
  }

  double number(const Names& cells, std::size_t cell, std::size_t line) {
    const std::optional<double> value = numbers_.parse(cells[cell], line);
    if (!value) {
      refuse(line, fmt::format("'{}' in column '{}' is not a plain, finite number such as -1234.5",
                               excerpt(cells[cell]), header_.headings[cell]));
    }
    return *value;
  }

  std::string file_;
  const CsvRequest& request_;
  Names sought_;
  Header header_;
  CsvNumbers numbers_;
  std::vector<std::size_t> required_cells_;  // where in a row each column of the table is
  std::vector<std::size_t> other_cells_;
  CsvTable table_;
};

}  // namespace

std::optional<std::string> ignored_columns_note(const std::string& file, const Names& ignored) {
  if (ignored.empty()) return std::nullopt;
  return fmt::format("{}: ignored columns: '{}'", file, fmt::join(ignored, "', '"));
}

CsvTable parse_csv(std::string_view text, const std::string& file, const CsvRequest& request) {
  return Reader(text, file, request).read();
}

CsvTable read_csv(const std::filesystem::path& file, const CsvRequest& request) {
  return parse_csv(read_file(file, kLargestCsv), file.string(), request);
}

}  // namespace jetpinn::io
