#pragma once

#include <map>
#include <optional>
#include <string>

#include "io/archive.hpp"
#include "problem/problem.hpp"

namespace jetpinn::solver {

/// What a resumed run must share with its checkpoint: every setting but the budgets and the
/// reference, with a checksum of each file's contents in place of its name.
class Identity {
 public:
  Identity() = default;
  explicit Identity(const problem::Problem& problem);

  /// The first few, as a clause.
  std::optional<std::string> difference_from(const Identity& earlier) const;

  /// The same for the same problem.
  std::string text() const;

  void visit(const io::Archive& archive);

 private:
  std::map<std::string, std::string> settings_;  // by key, such as "train.1.optimizer"
};

}  // namespace jetpinn::solver
