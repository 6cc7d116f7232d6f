#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>
#include <map>
#include <new>

#include "commands.hpp"
#include "jetpinn/info.hpp"

namespace jetpinn::cli {
namespace {

/// A flag that is short for `--set run.KEY=VALUE`, and wins over it.
CLI::Option* add_run_key(CLI::App& command, const std::string& flag, const std::string& key,
                         const std::string& help, ProblemArguments& source) {
  return command.add_option_function<std::string>(
      flag,
      [&source, key](const std::string& value) {
        source.overrides.push_back("run." + key + "=" + value);
      },
      help);
}

void add_problem_options(CLI::App& command, ProblemArguments& source) {
  command.add_option("FILE", source.file, "The problem file")->required();
  command.add_option("--set", source.overrides, "Set any key, as in network.width=50; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_run_key(command, "--seed", "seed", "Seed of the weights and the points", source)
      ->type_name("N");
  add_run_key(command, "--precision", "precision", "Precision of training", source)
      ->type_name("f32|f64");
  add_run_key(command, "--max-seconds", "max_seconds", "Stop and save after this long", source)
      ->type_name("S");
}

void add_solve_options(CLI::App& command, SolveArguments& arguments) {
  static const std::map<std::string, Device> devices = {
      {"auto", Device::Auto}, {"cpu", Device::Cpu}, {"cuda", Device::Cuda}};
  CLI::Option* output = command
                            .add_option("-o,--output", arguments.folder,
                                        "The result folder (default: a new one in runs/)")
                            ->type_name("DIR");
  command
      .add_option_function<std::string>(
          "--device",
          [&arguments](const std::string& name) { arguments.device = devices.at(name); },
          "Where to train (default: auto, a GPU where it pays)")
      ->check(CLI::IsMember(devices));
  command.add_option("--threads", arguments.threads, "CPU threads (default: every core)")
      ->check(CLI::Range(1, kMostThreads));
  command.add_flag("--no-mpi", arguments.without_mpi,
                   "Work alone, even if started by mpirun or srun");
  command.add_flag("--quiet", arguments.quiet, "Show no progress");
  CLI::Option* overwrite = command.add_flag("--overwrite", arguments.overwrite,
                                            "Replace an earlier result in the folder");
  command
      .add_flag("--resume", arguments.resume, "Go on from the folder's checkpoint, if it has one")
      ->needs(output)
      ->excludes(overwrite);
  command
      .add_option("--from", arguments.from, "Start from another result; its equations may differ")
      ->type_name("DIR");
  command
      .add_option("--checkpoint-seconds", arguments.checkpoint_seconds, "Time between checkpoints")
      ->type_name("S")
      ->capture_default_str();
}

void add_eval_options(CLI::App& command, EvalArguments& arguments) {
  command.add_option("DIR", arguments.folder, "A result folder, or its model file")->required();
  command
      .add_option("POINTS", arguments.points,
                  "A CSV file with a column for each axis and parameter")
      ->required();
  command
      .add_option("-q,--quantities", arguments.quantity_lists,
                  "Expressions, as in 'u,u_x' (default: the fields)")
      ->type_name("LIST")
      ->allow_extra_args(false);
}

ExitStatus run(int argc, char** argv, Ranks& ranks) {
  ProblemArguments source;
  SolveArguments solve;
  EvalArguments eval;
  ExitStatus status = kDone;

  CLI::App app("Solves differential equations with physics-informed neural networks", "jetpinn");
  app.set_version_flag("--version", "jetpinn " + version());
  app.require_subcommand(0, 1);
  CLI::App* command = app.add_subcommand("solve", "Train on a problem and save the result");
  add_problem_options(*command, source);
  add_solve_options(*command, solve);
  command->callback([&] {
    ranks = join_ranks(solve);
    status = solve_command(source, solve, ranks);
  });
  command = app.add_subcommand("eval", "Print a saved solution's values at points, as CSV");
  add_eval_options(*command, eval);
  command->callback([&] { eval_command(eval); });
  command = app.add_subcommand("check", "Print a problem as understood, without training");
  add_problem_options(*command, source);
  command->callback([&] { check_command(source); });
  app.add_subcommand("info", "Print the version, devices, instruction set and BLAS")
      ->callback(info_command);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kBadInput;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kBadInput;
  }
  if (!std::cout.flush() && status == kDone) throw RunError("cannot write to standard output");
  return status;
}

/// The ranks fail together, and the first speaks for all.
ExitStatus report(const Ranks& ranks, const char* message, ExitStatus status) {
  if (!ranks.is_first()) return kDone;
  std::cerr << "error: " << message << '\n';
  return status;
}

}  // namespace
}  // namespace jetpinn::cli

int main(int argc, char** argv) {
  namespace cli = jetpinn::cli;
  jetpinn::Ranks ranks;  // MPI ends last, so that all wait for the first to have its say
  try {
    return cli::run(argc, argv, ranks);
  } catch (const jetpinn::InputError& error) {
    return cli::report(ranks, error.what(), cli::kBadInput);
  } catch (const std::bad_alloc&) {
    return cli::report(ranks, "out of memory; use fewer points or a smaller network", cli::kFailed);
  } catch (const std::exception& error) {
    return cli::report(ranks, error.what(), cli::kFailed);
  }
}
