#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "expr/parser.hpp"
#include "geometry/primitive.hpp"
#include "io/csv_reader.hpp"

namespace jetpinn::geometry {

/// Reads the file that a polygon names. Throws InputError.
using ReadTable =
    std::function<io::CsvTable(const expr::Text& name, const io::CsvRequest& request)>;

/// Reads and checks calls such as `disk(0, 0, r)`. Equal calls give one primitive.
class PrimitiveReader {
 public:
  PrimitiveReader(std::vector<Axis> axes, ReadTable read_table)
      : axes_(std::move(axes)), read_table_(std::move(read_table)) {}

  static std::vector<std::string> names();
  static std::string usages();
  /// Whether a call stands `ahead` of the parser's cursor.
  static bool starts_at(const expr::Parser& parser, std::size_t ahead);

  const std::vector<Axis>& axes() const { return axes_; }

  /// Throws InputError.
  PrimitivePtr read(expr::Parser& parser);

 private:
  std::vector<Axis> axes_;
  ReadTable read_table_;
  std::mutex mutex_;  // copies of a scope share the reader
  std::map<std::pair<std::string_view, std::vector<double>>, PrimitivePtr> made_;
};

}  // namespace jetpinn::geometry
