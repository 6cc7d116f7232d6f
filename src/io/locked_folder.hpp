#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/descriptor.hpp"

namespace jetpinn::io {

/// A folder that exists, and that no other LockedFolder holds, for as long as this object lives.
/// The lock dies with the process. Folders that were made for it are removed if they stay empty.
class LockedFolder {
 public:
  /// Throws InputError if the path is taken by a file or a lock, and RunError for other failures.
  explicit LockedFolder(std::filesystem::path path);
  /// Makes the first of parent/stem-1, parent/stem-2, ... that does not exist.
  LockedFolder(const std::filesystem::path& parent, const std::string& stem);

  const std::filesystem::path& path() const { return path_; }

 private:
  struct Made {
    ~Made();
    std::vector<std::filesystem::path> folders;  // outermost first
  };

  /// Returns whether the innermost one is new.
  bool make_folders();
  void lock();

  std::filesystem::path path_;
  std::optional<Descriptor> lock_;
  Made made_;
};

}  // namespace jetpinn::io
