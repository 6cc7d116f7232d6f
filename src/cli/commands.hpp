#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jetpinn/options.hpp"

namespace jetpinn::cli {

enum ExitStatus { kDone = 0, kFailed = 1, kBadInput = 2, kFellShort = 3, kInterrupted = 130 };

struct ProblemArguments {
  std::string file;
  std::vector<std::string> overrides;
};

struct SolveArguments {
  std::optional<std::string> folder;
  Device device = Device::Auto;
  int threads = 0;
  bool quiet = false;
  bool overwrite = false;
  bool resume = false;
  bool without_mpi = false;
  std::optional<std::string> from;
  double checkpoint_seconds = Options().checkpoint_seconds;
};

struct EvalArguments {
  std::string folder;
  std::string points;
  std::vector<std::string> quantity_lists;
};

Ranks join_ranks(const SolveArguments& arguments);
ExitStatus solve_command(const ProblemArguments& source, const SolveArguments& arguments,
                         const Ranks& ranks);
void eval_command(const EvalArguments& arguments);
void check_command(const ProblemArguments& source);
void info_command();

}  // namespace jetpinn::cli
