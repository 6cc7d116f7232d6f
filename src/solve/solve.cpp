#include <fmt/core.h>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/cuda/cuda_backend.hpp"
#include "solve/api_data.hpp"
#include "solve/memory.hpp"
#include "solve/names.hpp"

namespace jetpinn {
namespace {

using solver::Machine;

void ignore(const std::string& /*line*/) {}

Machine choose_machine(const Options& options, const Log& log) {
  if (options.threads < 0 || options.threads > kMostThreads) {
    throw InputError(fmt::format("threads must be from 1 to {}, or 0 for every core, not {}",
                                 kMostThreads, options.threads));
  }
  const int threads = options.threads > 0 ? options.threads : backend::available_cores();
  if (options.device != Device::Cpu) {
    const backend::CudaDevices cuda = backend::find_cuda_devices();
    if (!cuda.descriptions.empty()) {
      log("training on " + cuda.descriptions.front());
      return {true, threads};
    }
    if (options.device == Device::Cuda) throw RunError("cannot train on a GPU: " + cuda.why_none);
    log("no GPU, so falling back to the CPU: " + cuda.why_none);
  }
  log(fmt::format("training on the CPU, with {} on {} thread{}",
                  name(backend::supported_instruction_sets().back()), threads,
                  threads == 1 ? "" : "s"));
  return {false, threads};
}

solver::TrainingHooks hooks_for(const Machine& machine, const Options& options, const Log& log) {
  solver::TrainingHooks hooks;
  hooks.make_backend = [machine](const ir::Model& model, ir::Precision precision) {
    return machine.is_cuda
               ? backend::make_cuda_backend(model, precision)
               : backend::make_cpu_backend(model, precision, {.threads = machine.threads});
  };
  hooks.progress = [&options](const solver::HistoryRow& row) {
    return !options.progress ||
           options.progress({row.step, row.seconds, solver::name_of(row.optimizer), row.loss});
  };
  hooks.log = log;
  return hooks;
}

Summary summarize(const problem::Problem& problem, const solver::TrainingResult& result,
                  const Machine& machine) {
  const ir::Model& model = problem.model();
  Summary summary{.ending = result.ending,
                  .explanation = result.explanation,
                  .tolerance = result.tolerance,
                  .steps = result.steps,
                  .seconds = result.seconds,
                  .device = machine.is_cuda ? "cuda" : "cpu",
                  .precision = solver::name_of(problem.plan().precision),
                  .threads = machine.threads,
                  .seed = problem.plan().seed,
                  .parameters = model.parameter_count,
                  .terms = {}};
  for (std::size_t term = 0; term < model.terms.size(); ++term) {
    summary.terms.push_back(
        {model.terms[term].name, result.fresh_losses[term], result.history.back().weights[term]});
  }
  return summary;
}

}  // namespace

std::string to_string(Ending ending) {
  switch (ending) {
    case Ending::Converged:
      return "converged";
    case Ending::StepsDone:
      return "steps_done";
    case Ending::Stalled:
      return "stalled";
    case Ending::OutOfTime:
      return "out_of_time";
    case Ending::Interrupted:
      return "interrupted";
    case Ending::NonFinite:
      break;
  }
  return "non_finite";
}

void check_resources(const Problem& problem, const Options& options) {
  solver::check_memory(solver::Access::data(problem).problem, choose_machine(options, ignore));
}

Solution solve(const Problem& problem, const Options& options) {
  const solver::ProblemData& data = solver::Access::data(problem);
  const Log log = options.log ? options.log : ignore;
  const Machine machine = choose_machine(options, log);
  solver::check_memory(data.problem, machine);
  if (data.reference.note) log(*data.reference.note);

  solver::TrainingResult result = solver::train(data.problem, hooks_for(machine, options, log));
  solver::RunRecord run{problem, summarize(data.problem, result, machine),
                        std::move(result.history), std::move(result.histograms)};
  return solver::Access::solution(std::make_shared<const solver::SolutionData>(
      solver::TrainedModel{data.problem, std::move(result.windows)}, machine.threads,
      std::move(run)));
}

}  // namespace jetpinn
