#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "jetpinn/error.hpp"

namespace jetpinn {

namespace solver {
struct Access;
struct ProblemData;
}  // namespace solver

/// A problem that has been read and checked. Immutable and cheap to copy.
class JETPINN_API Problem {
 public:
  /// Reads the file, and the files that it names. Each override sets one key, as in
  /// "network.width=50" or "run.seed=3".
  static Problem load(const std::filesystem::path& file,
                      const std::vector<std::string>& overrides = {});

  /// The problem as understood, in lines of plain text.
  std::string describe() const;

 private:
  friend solver::Access;
  explicit Problem(std::shared_ptr<const solver::ProblemData> data);

  std::shared_ptr<const solver::ProblemData> data_;
};

}  // namespace jetpinn
