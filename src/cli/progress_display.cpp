#include "progress_display.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

namespace jetpinn::cli {
namespace {

constexpr double kTerminalPause = 0.1;  // seconds
constexpr double kShortestPause = 1;
constexpr double kPauseFraction = 0.1;  // of the time so far

}  // namespace

ProgressDisplay::ProgressDisplay() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

ProgressDisplay::~ProgressDisplay() { erase_line(); }

void ProgressDisplay::show(const Progress& progress) {
  if (progress.seconds < next_seconds_) return;
  const double pause =
      on_terminal_ ? kTerminalPause : std::max(kShortestPause, kPauseFraction * progress.seconds);
  next_seconds_ = progress.seconds + pause;
  latest_ = fmt::format("step {:<7} {:<5}  loss {:.3e}  {:.1f} s", progress.step,
                        progress.optimizer, progress.loss, progress.seconds);
  erase_line();
  std::cerr << latest_ << (on_terminal_ ? "" : "\n");
}

void ProgressDisplay::log(const std::string& line) const {
  erase_line();
  // A step of Levenberg-Marquardt can take seconds, so the next progress may be far off.
  std::cerr << line << '\n' << (on_terminal_ ? latest_ : "");
}

void ProgressDisplay::erase_line() const {
  if (on_terminal_) std::cerr << "\r\033[K";
}

}  // namespace jetpinn::cli
