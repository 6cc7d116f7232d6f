#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jetpinn::io {

/// Builds CSV text, cell by cell.
class CsvWriter {
 public:
  /// A whole row. Programs look columns up by name, so the names are quoted but never changed.
  void header(const std::vector<std::string>& names);

  /// Text that a spreadsheet would run as a formula gets a leading apostrophe.
  void text(std::string_view cell);
  /// With the fewest digits that read back as the same number.
  void number(double cell);
  void integer(std::int64_t cell);
  void end_row();

  /// The text since the last call.
  std::string take();

 private:
  void begin_cell();
  void quoted(std::string_view cell);

  std::string text_;
  bool in_row_ = false;
};

}  // namespace jetpinn::io
