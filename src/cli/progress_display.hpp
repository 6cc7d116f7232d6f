#pragma once

#include <string>

#include "jetpinn/options.hpp"

namespace jetpinn::cli {

/// Shows progress on standard error: one rewritten line on a terminal, and otherwise plain lines
/// that grow rarer as the run grows longer.
class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void show(const Progress& progress);
  void log(const std::string& line) const;

 private:
  void erase_line() const;

  bool on_terminal_;
  std::string latest_;
  double next_seconds_ = 0;
};

}  // namespace jetpinn::cli
