#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace jetpinn::io {

/// Reads one file's numbers, which have either decimal points or decimal commas.
class CsvNumbers {
 public:
  struct Doubt {
    std::size_t line = 0;
    std::string cause;
  };

  /// `usual_mark` is the decimal mark that goes with the file's delimiter.
  explicit CsvNumbers(char usual_mark) : usual_mark_(usual_mark) {}

  /// NaN for an empty or NaN cell; nothing for any other cell that is not a finite number.
  std::optional<double> parse(const std::string& cell, std::size_t line);

  /// Says why, if a mark in the cells so far might separate thousands instead.
  std::optional<Doubt> doubt() const;

 private:
  struct Mark {
    std::size_t first_line = 0;  // 0 if it has not been seen
    std::string first_cell;
    bool surely_decimal = false;
  };

  char usual_mark_;
  Mark point_;
  Mark comma_;
  std::string plain_;  // the cell as from_chars wants it; kept for its capacity
};

}  // namespace jetpinn::io
