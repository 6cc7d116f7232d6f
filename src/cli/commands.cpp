#include "commands.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <iostream>

#include "jetpinn/jetpinn.hpp"
#include "progress_display.hpp"

namespace jetpinn::cli {
namespace {

std::atomic<bool> stop_requested = false;

/// From here on, no ordinary signal ends the process before the model is saved.
void catch_signals() {
  const auto request_stop = [](int /*signal*/) { stop_requested = true; };
  std::signal(SIGINT, request_stop);
  std::signal(SIGTERM, request_stop);
  if (std::signal(SIGHUP, request_stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
  // These two then come back as failed writes.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

Options options_for(const SolveArguments& arguments, const Ranks& ranks) {
  Options options;
  options.ranks = ranks;
  options.device = arguments.device;
  options.threads = arguments.threads;
  options.checkpoint_seconds = arguments.checkpoint_seconds;
  if (arguments.from && ranks.is_first()) {
    options.start_from = std::make_shared<const Solution>(Solution::load(*arguments.from));
  }
  return options;
}

constexpr const char* kToWorkAlone = "; for independent runs, give --no-mpi";

/// Or else a sweep, with a run for each rank, would silently give only the first.
void require_same_run(const ProblemArguments& source, const SolveArguments& arguments,
                      const Ranks& ranks) {
  const std::string own =
      fmt::format("{}\n{}\n{}\n{}", source.file, fmt::join(source.overrides, "\n"),
                  arguments.folder.value_or(""), arguments.from.value_or(""));
  if (ranks.from_first(own) == own) return;
  throw InputError(
      fmt::format("its file, settings, -o or --from are not those of rank 0{}", kToWorkAlone));
}

ResultFolder claim_folder(const Problem& problem, const SolveArguments& arguments) {
  if (!arguments.folder) {
    ResultFolder folder = ResultFolder::create_in("runs", problem);
    std::cerr << "the result goes to " << folder.path().string() << '\n';
    return folder;
  }
  const std::string& path = *arguments.folder;
  std::error_code missing;
  if (arguments.from && !arguments.overwrite &&
      std::filesystem::equivalent(*arguments.from, path, missing)) {
    throw InputError(path + ": --from may name the result folder only with --overwrite");
  }
  return arguments.resume ? ResultFolder::resume(path, problem)
                          : ResultFolder(path, problem, arguments.overwrite);
}

Solution solve_with_display(const Problem& problem, Options options,
                            const SolveArguments& arguments) {
  ProgressDisplay display;
  options.progress = [&](const Progress& progress) {
    if (!arguments.quiet) display.show(progress);
    return !stop_requested;
  };
  if (!arguments.quiet) options.log = [&](const std::string& line) { display.log(line); };
  return solve(problem, options);
}

void print_line(std::string_view label, std::string_view value) {
  std::cout << fmt::format("{:<16} {}\n", label, value);
}

std::string describe(const ReferenceError& error) {
  if (error.unsolved > 0) {
    return fmt::format("unknown, as {} of the {} points are in a time window that was not solved",
                       error.unsolved, error.points);
  }
  if (error.relative_l2) {
    return fmt::format("{:.3e} (relative L2, {} points)", *error.relative_l2, error.points);
  }
  return fmt::format("{:.3e} (RMS, as the reference is zero at all {} points)", error.rms,
                     error.points);
}

std::string describe(const UnknownSummary& unknown) {
  const std::string value = fmt::format("{} = {:.9g}", unknown.name, unknown.value);
  return unknown.standard_error ? fmt::format("{} ± {:.2g}", value, *unknown.standard_error)
                                : value;
}

std::string describe(const WorstResidual& worst) {
  std::vector<std::string> parts;
  for (const WorstResidual::Coordinate& coordinate : worst.coordinates) {
    // Enough digits for epoch seconds, but not for 0.30000000000000004.
    const int digits = std::abs(coordinate.value) < 1e4 ? 6 : 12;
    parts.push_back(fmt::format("{} = {:.{}g}", coordinate.axis, coordinate.value, digits));
  }
  return fmt::format("{:.3e} (scaled) in {}, at {}", worst.residual, worst.term,
                     fmt::join(parts, ", "));
}

void print_result(const Summary& summary, const std::vector<ReferenceError>& errors) {
  print_line("ending", to_string(summary.ending));
  print_line("why", summary.explanation);
  print_line("steps", std::to_string(summary.steps));
  print_line("seconds", fmt::format("{:.2f}", summary.seconds));
  print_line("device", fmt::format("{}, {}", summary.device, summary.precision));
  if (summary.ranks > 1) print_line("ranks", std::to_string(summary.ranks));
  if (summary.worst_point) print_line("worst residual", describe(*summary.worst_point));
  for (const UnknownSummary& unknown : summary.unknowns) print_line("unknown", describe(unknown));
  for (const ReferenceError& error : errors) {
    print_line("error of " + error.quantity, describe(error));
  }
}

ExitStatus status_of(const Summary& summary) {
  if (summary.ending == Ending::Interrupted) return kInterrupted;
  if (summary.ending == Ending::NonFinite) return kFailed;
  return summary.is_done() ? kDone : kFellShort;
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

/// Splits at the commas outside parentheses.
void append_quantities(const std::string& list, std::vector<std::string>& quantities) {
  std::string quantity;
  const auto finish = [&] {
    quantities.push_back(trimmed(quantity));
    if (quantities.back().empty()) throw InputError("-q '" + list + "': a quantity is empty");
    quantity.clear();
  };
  int depth = 0;
  for (const char c : list) {
    if (c == '(') ++depth;
    if (c == ')') --depth;
    if (c == ',' && depth == 0) {
      finish();
    } else {
      quantity += c;
    }
  }
  finish();
}

}  // namespace

Ranks join_ranks(const SolveArguments& arguments) {
  try {
    return arguments.without_mpi ? Ranks() : Ranks::of_launcher();
  } catch (const RunError& error) {
    throw RunError(error.what() + std::string(kToWorkAlone));
  }
}

ExitStatus solve_command(const ProblemArguments& source, const SolveArguments& arguments,
                         const Ranks& ranks) {
  std::optional<Problem> problem;
  Options options;
  ranks.together([&] {
    require_same_run(source, arguments, ranks);
    problem = Problem::load(source.file, source.overrides);
    options = options_for(arguments, ranks);
  });
  check_resources(*problem, options);
  catch_signals();
  ranks.together([&] {
    if (ranks.is_first()) options.folder = claim_folder(*problem, arguments);
  });
  const Solution solution = solve_with_display(*problem, options, arguments);
  if (!options.folder) return kDone;
  const ResultFolder& folder = *options.folder;
  const Summary summary = *solution.summary();
  try {
    solution.save(folder);
  } catch (const RunError&) {
    print_result(summary, {});
    throw;
  }
  print_result(summary, solution.errors());
  print_line("folder", folder.path().string());

  const ExitStatus status = status_of(summary);
  if (status == kFailed) {
    std::cerr << "error: " << summary.explanation
              << (summary.steps == 0 ? "; the saved model is untrained\n"
                                     : "; the last finite model is saved\n");
  }
  return status;
}

void eval_command(const EvalArguments& arguments) {
  std::vector<std::string> quantities;
  for (const std::string& list : arguments.quantity_lists) append_quantities(list, quantities);
  const Solution solution = Solution::load(arguments.folder);
  solution.eval_csv(quantities.empty() ? solution.fields() : quantities, arguments.points,
                    std::cout, [](const std::string& line) { std::cerr << line << '\n'; });
}

void check_command(const ProblemArguments& source) {
  std::cout << Problem::load(source.file, source.overrides).describe();
}

void info_command() {
  const Info machine = info();
  print_line("version", machine.version);
  print_line("cpu", fmt::format("{} core{}", machine.cores, machine.cores == 1 ? "" : "s"));
  print_line("instruction set", machine.instruction_set);
  print_line("BLAS", machine.blas);
  for (const std::string& gpu : machine.gpus) print_line("cuda", gpu);
  if (machine.gpus.empty()) print_line("cuda", "no GPU: " + machine.why_no_gpu);
  print_line("MPI", machine.has_mpi ? "yes" : "not in this build");
}

}  // namespace jetpinn::cli
