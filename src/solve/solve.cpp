#include <fmt/core.h>

#include <algorithm>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/cpu/thread_count.hpp"
#include "backend/cuda/cuda_backend.hpp"
#include "backend/shared/shared_backend.hpp"
#include "solve/across_ranks.hpp"
#include "solve/api_data.hpp"
#include "solve/checkpoint.hpp"
#include "solve/device_choice.hpp"
#include "solve/memory.hpp"
#include "solve/names.hpp"
#include "solve/summary.hpp"
#include "solve/warm_start.hpp"

namespace jetpinn {
namespace {

using solver::Machine;

void ignore(const std::string& /*line*/) {}

/// Throws, on every rank, if the run does not fit on one.
Machine choose_machine(const problem::Problem& problem, const Options& options, const Log& log) {
  Machine machine{.ranks = options.ranks.size(), .writes_checkpoints = options.folder.has_value()};
  options.ranks.together([&] {
    if (const mpi::Link* link = solver::Access::link(options.ranks)) {
      machine.node = link->node();
      log(fmt::format("{} ranks share the points, and the first reports", machine.ranks));
    }
    const int cores = std::max(1, backend::available_cores() / machine.node.on_same_cores);
    machine.threads = backend::thread_count(options.threads, cores);
    machine.is_cuda = solver::chooses_gpu(problem, options.device, machine, log);
    if (!machine.is_cuda) {
      log(fmt::format("training on the CPU, with {} on {} thread{}",
                      name(backend::supported_instruction_sets().back()), machine.threads,
                      machine.threads == 1 ? "" : "s"));
    }
    solver::check_memory(problem, machine);
  });
  return machine;
}

backend::MakeBackend backends_on(const Machine& machine) {
  return [machine](const ir::Model& model, ir::Precision precision) {
    return machine.is_cuda
               ? backend::make_cuda_backend(model, precision)
               : backend::make_cpu_backend(model, precision, {.threads = machine.threads});
  };
}

solver::TrainingHooks hooks_for(const Options& options, const Log& log,
                                const backend::MakeBackend& make_backend) {
  solver::TrainingHooks hooks;
  hooks.make_backend = make_backend;
  hooks.progress = [&options](const solver::HistoryRow& row) {
    return !options.progress ||
           options.progress({row.step, row.seconds, solver::name_of(row.optimizer), row.loss});
  };
  hooks.log = log;
  hooks.shares_time = !options.folder || !options.folder->resumes();
  return hooks;
}

std::vector<solver::Window> starts_for(const problem::Problem& problem, const Machine& machine,
                                       const Options& options, const Log& log) {
  if (!options.start_from) return {};
  std::vector<solver::Window> starts =
      solver::warm_start(solver::Access::data(*options.start_from).model, problem, log);
  solver::check_memory(problem.with_architectures(starts.back().problem.architectures()), machine);
  return starts;
}

struct Trained {
  problem::Problem problem;
  solver::TrainingResult result;
  std::optional<solver::CheckpointStamp> checkpoint = {};
};

Trained train_as_asked(const problem::Problem& problem, const Machine& machine,
                       const Options& options, const solver::TrainingHooks& hooks) {
  const auto starts = [&] { return starts_for(problem, machine, options, hooks.log); };
  if (!options.folder) return {problem, solver::train(problem, hooks, starts())};
  if (!(options.checkpoint_seconds >= 0)) {
    throw InputError(fmt::format("the seconds between checkpoints must be 0 or more, not {}",
                                 options.checkpoint_seconds));
  }
  const std::filesystem::path file = options.folder->path() / solver::kCheckpointFile;
  solver::Checkpoints checkpoints(file, problem, machine, options.checkpoint_seconds);
  const std::unique_ptr<solver::Trainer> trainer =
      options.folder->resumes() && std::filesystem::exists(file)
          ? checkpoints.resume(hooks)
          : std::make_unique<solver::Trainer>(problem, hooks, starts());
  checkpoints.follow(*trainer);
  const solver::CheckpointStamp stamp(file);
  return {checkpoints.problem(), trainer->finish(), stamp};
}

Solution lead(const Problem& problem, const Machine& machine, const Options& options,
              const solver::TrainingHooks& hooks) {
  const problem::Problem& stated = solver::Access::data(problem).problem;
  for (const std::string& note : stated.notes()) hooks.log(note);
  Trained trained = train_as_asked(stated, machine, options, hooks);
  solver::TrainingResult& result = trained.result;
  solver::RunRecord run{problem, solver::summarize(trained.problem, result, machine),
                        std::move(result.history), std::move(result.histograms),
                        std::move(trained.checkpoint)};
  return solver::Access::solution(std::make_shared<const solver::SolutionData>(
      solver::TrainedModel{trained.problem, std::move(result.windows)}, machine.threads,
      std::move(run)));
}

}  // namespace

void check_resources(const Problem& problem, const Options& options) {
  choose_machine(solver::Access::data(problem).problem, options, ignore);
}

Solution solve(const Problem& problem, const Options& options) {
  const Log log = options.log && options.ranks.is_first() ? options.log : ignore;
  const Machine machine = choose_machine(solver::Access::data(problem).problem, options, log);
  mpi::Link* link = solver::Access::link(options.ranks);
  if (link == nullptr) {
    return lead(problem, machine, options, hooks_for(options, log, backends_on(machine)));
  }
  solver::require_same_problem(options.ranks, problem);
  std::optional<Solution> solution;
  backend::lead_or_serve(*link, backends_on(machine), [&](const backend::MakeBackend& shared) {
    solution = lead(problem, machine, options, hooks_for(options, log, shared));
  });
  return solver::spread_solution(*link, problem, std::move(solution), machine.threads);
}

}  // namespace jetpinn
