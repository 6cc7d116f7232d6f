#include "solve/device_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "backend/cuda/cuda_backend.hpp"
#include "jetpinn/error.hpp"
#include "solve/memory.hpp"
#include "solve/training/defaults.hpp"
#include "solve/training/jacobian_size.hpp"

namespace jetpinn::solver {
namespace {

// Orders of magnitude. Those of the GPU are assumed; scripts/gpu-check shows how well they choose.
constexpr double kMultiplyAddsPerThreadSecond = 1e10;
constexpr double kGpuStartSeconds = 1;

struct Pace {
  double least_gpu_seconds;  // of a step: its launches and waits
  double work_per_thread;    // the multiply-adds in a step that keep one more thread busy
};

Pace pace_of(ir::Optimizer optimizer) {
  if (optimizer == ir::Optimizer::Adam) return {2e-5, 1e6};
  return optimizer == ir::Optimizer::Lbfgs ? Pace{2e-4, 1e6} : Pace{3e-3, 5e7};
}

double multiply_adds_per_step(const problem::Problem& problem, ir::Optimizer optimizer) {
  if (optimizer == ir::Optimizer::Lm) return iteration_cost(problem).multiply_adds;
  const ir::Model& model = problem.model();
  double forward = 0;
  for (int term = 0; term < std::ssize(model.terms); ++term) {
    forward += static_cast<double>(problem.term_points(term).count) *
               ir::cost_per_point(model, model.terms[term]);
  }
  return 3 * forward;
}

/// Iterations at the network's first size that do as much work as the default strategy. Along one
/// axis that size is usually enough; along more, the network grows with each digit asked for.
std::int64_t default_iterations(const problem::Problem& problem) {
  if (problem.axes().size() == 1) return 100;
  const double tolerance = problem.plan().tolerance.value_or(kDefaultTolerance);
  const double digits = std::clamp(std::log10(kDefaultTolerance / tolerance), -1.0, 4.0);
  return std::llround(300 * std::pow(3, digits));
}

std::vector<ir::TrainingStage> likely_stages(const problem::Problem& problem) {
  if (!suits_default_strategy(problem)) return stages_to_run(problem.plan());
  return {{ir::Optimizer::Lm, default_iterations(problem), {}}};
}

/// Whether the CPU is likely to take longer than a GPU needs just to start and to launch its steps.
bool repays_a_gpu(const problem::Problem& problem, int threads) {
  double gain = 0;
  for (const ir::TrainingStage& stage : likely_stages(problem)) {
    const Pace pace = pace_of(stage.optimizer);
    const double work = multiply_adds_per_step(problem, stage.optimizer);
    const double busy = std::clamp<double>(work / pace.work_per_thread, 1, threads);
    gain += static_cast<double>(stage.steps) *
            (work / busy / kMultiplyAddsPerThreadSecond - pace.least_gpu_seconds);
  }
  return gain * std::max(1, problem.plan().windows) > kGpuStartSeconds;
}

/// Empty if the run fits in the GPU's free memory. Throws RunError if the GPU cannot start.
std::string memory_shortage(const problem::Problem& problem, int ranks) {
  const double free = backend::start_cuda_device();
  const Needs needs = gpu_needs(problem, ranks);
  if (total_of(needs) <= free) return "";
  const auto largest = std::ranges::max_element(needs, {}, &Needs::value_type::second);
  return fmt::format(
      "the run needs about {:.2f} GB, and the GPU has {:.2f} free; lower {} ({:.2f} GB)",
      total_of(needs) / 1e9, free / 1e9, largest->first, largest->second / 1e9);
}

}  // namespace

bool chooses_gpu(const problem::Problem& problem, Device device, const Machine& machine,
                 const Log& log) {
  if (device == Device::Cpu) return false;
  const auto fall_back = [&](const char* cause, const std::string& detail) {
    log(fmt::format("{}, so falling back to the CPU: {}", cause, detail));
    return false;
  };
  // Before any call of the driver, whose start is part of the cost.
  if (device == Device::Auto && backend::is_built_with_cuda() &&
      !repays_a_gpu(problem, machine.threads * machine.ranks)) {
    return fall_back("too little work to repay starting a GPU",
                     "choose the device \"cuda\" to use one anyway");
  }
  backend::CudaDevices gpus = backend::find_cuda_devices();
  std::string shortage;
  try {
    if (!gpus.descriptions.empty() && machine.node.size > 1) {
      backend::take_cuda_device(machine.node.rank);
      gpus = backend::find_cuda_devices();
    }
    if (!gpus.descriptions.empty()) shortage = memory_shortage(problem, machine.ranks);
  } catch (const RunError& error) {
    gpus = {{}, error.what()};
  }
  if (gpus.descriptions.empty()) {
    if (device == Device::Auto) return fall_back("no GPU", gpus.why_none);
    throw RunError("cannot train on a GPU: " + gpus.why_none);
  }
  if (!shortage.empty()) {
    if (device == Device::Auto) return fall_back("too little GPU memory", shortage);
    throw InputError(
        fmt::format("{}: not enough GPU memory: {}", problem.source().file.string(), shortage));
  }
  log("training on " + gpus.descriptions.front());
  return true;
}

}  // namespace jetpinn::solver
