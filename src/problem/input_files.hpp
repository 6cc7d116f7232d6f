#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "expr/text.hpp"
#include "io/csv_reader.hpp"
#include "problem/provided_table.hpp"

namespace jetpinn::problem {

/// Files' bytes, by their names as the problem spells them.
using FileCopies = std::map<std::string, std::string>;

/// The one way to the files that a problem names. Failures throw InputError.
class InputFiles {
 public:
  /// Reads from disk, with names relative to `folder`, whatever is not provided.
  explicit InputFiles(std::filesystem::path folder, ProvidedTables provided = {})
      : folder_(std::move(folder)), provided_(std::move(provided)) {}
  /// Serves the copies in a model file, and never opens a file.
  explicit InputFiles(FileCopies stored) : copies_(std::move(stored)), is_stored_(true) {}

  /// A table or polygon. Evaluation needs those, so a copy is kept for the model file.
  io::CsvTable read_and_keep(const expr::Text& name, const io::CsvRequest& request);
  /// Data or a reference, which a model file does not hold.
  io::CsvTable read(const expr::Text& name, const io::CsvRequest& request);

  /// A provided table that nothing has read has a misspelt name, and a file may have been read
  /// in its place.
  void refuse_unread_tables() const;

  const FileCopies& copies() const { return copies_; }
  /// As messages name the file.
  std::string label(const std::string& name) const;
  /// Every file that was opened, by name.
  const std::map<std::string, std::filesystem::path>& opened() const { return opened_; }

 private:
  std::string bytes_of(const expr::Text& name);

  std::filesystem::path folder_;
  ProvidedTables provided_;
  std::set<std::string> provided_and_read_;
  FileCopies copies_;
  bool is_stored_ = false;
  std::map<std::string, std::filesystem::path> opened_;
};

}  // namespace jetpinn::problem
