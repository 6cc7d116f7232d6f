#pragma once

#include <csv.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace jetpinn::io {

/// Removes one line from the front of `text`, with its LF, CRLF or CR, and returns it without.
std::string_view take_line(std::string_view& text);

/// Splits text into records of cells, which are unquoted and trimmed.
class CsvRecords {
 public:
  enum class Status { Record, End, BadQuote };

  CsvRecords(std::string_view text, char delimiter, std::size_t first_line);
  CsvRecords(const CsvRecords&) = delete;
  CsvRecords& operator=(const CsvRecords&) = delete;
  ~CsvRecords();

  Status next();

  const std::vector<std::string>& cells() const { return cells_; }
  /// Where the latest record starts.
  std::size_t line() const { return line_; }

 private:
  bool feed(std::string_view bytes);

  csv_parser parser_{};
  std::string_view rest_;
  std::size_t next_line_;
  std::size_t line_ = 0;
  std::vector<std::string> cells_;
  bool complete_ = false;
};

}  // namespace jetpinn::io
