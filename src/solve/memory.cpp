#include "solve/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "backend/cpu/cpu_term.hpp"
#include "backend/cuda/cuda_backend.hpp"
#include "io/memory_limit.hpp"
#include "jetpinn/error.hpp"
#include "solve/training/defaults.hpp"
#include "solve/training/fresh_points.hpp"
#include "solve/training/jacobian_size.hpp"

namespace jetpinn::solver {
namespace {

constexpr const char* kNetwork = "network.width or network.depth";
constexpr const char* kNetworkOrRanks = "the network's size or the ranks, each of which forms JᵀJ";

// Copies of the parameters. Saving begins once the backend is gone.
// Adam's state twice and its mean, a gradient, a scratch vector, and the one being validated.
constexpr double kCopiesInBackend = 10;
constexpr double kCopiesToSave = 5;

double points_of(const problem::Problem& problem, int term) {
  return static_cast<double>(problem.term_points(term).count);
}

double share_of_points(const Machine& machine) {
  return static_cast<double>(machine.node.size) / machine.ranks;
}

/// Points are drawn in double precision: the kept terms one by one, and the others all at once.
void add_drawn_points(Needs& needs, const problem::Problem& problem) {
  const std::vector<ir::Term>& terms = problem.model().terms;
  double largest_kept = 0;
  std::string its_setting = kNetwork;
  for (int term = 0; term < std::ssize(terms); ++term) {
    const problem::TermPoints& points = problem.term_points(term);
    const double bytes = points_of(problem, term) * terms[term].columns * sizeof(double);
    if (!points.kept) {
      needs[points.setting] += bytes;
    } else if (bytes > largest_kept) {
      largest_kept = bytes;
      its_setting = points.setting;
    }
  }
  needs[its_setting] += largest_kept;
}

/// The optimisers share their vectors, so only the longest history counts.
void add_history(Needs& needs, const ir::TrainingPlan& plan, double bytes_per_copy) {
  const std::vector<ir::TrainingStage> stages = stages_to_run(plan);
  const auto pairs = [](const ir::TrainingStage& stage) {
    return stage.optimizer == ir::Optimizer::Lbfgs ? stage.history : 0;
  };
  const auto longest = std::ranges::max_element(stages, {}, pairs);
  const std::string setting =
      plan.stages.empty() ? kNetwork : fmt::format("train.{}.history", longest - stages.begin());
  needs[setting] += 2 * pairs(*longest) * bytes_per_copy;
}

/// The Jacobian, a Gram matrix and its factor. Rows follow the network's size unless they are
/// given.
void add_jacobian(Needs& needs, const problem::Problem& problem, const Machine& machine) {
  const ir::Model& model = problem.model();
  needs[kNetwork] += iteration_cost(problem).bytes;
  // Half of it is copied to be sent.
  const double gram = std::pow(model.parameter_count, 2) * sizeof(double);
  if (machine.ranks > 1) needs[kNetworkOrRanks] += 1.5 * gram * machine.node.size;
  for (int term = 0; term < std::ssize(model.terms); ++term) {
    const problem::TermPoints& points = problem.term_points(term);
    if (!points.count_given || points.kept) continue;
    const double rows = points_of(problem, term) * model.terms[term].residuals_per_point();
    const double bytes = rows * model.parameter_count * sizeof(double);
    needs[points.setting] += bytes * share_of_points(machine);
    needs[kNetwork] -= bytes;
  }
}

void add_optimizers(Needs& needs, const problem::Problem& problem, const Machine& machine,
                    double bytes_per_copy) {
  const ir::TrainingPlan plan = problem.plan();
  if (suits_default_strategy(problem)) {
    return add_jacobian(needs, problem, machine);
  }
  add_history(needs, plan, bytes_per_copy);
  if (std::ranges::count(plan.stages, ir::Optimizer::Lm, &ir::TrainingStage::optimizer) > 0) {
    add_jacobian(needs, problem, machine);
  }
}

/// Mostly the table of rows, which for a recurrent network holds every stage.
template <class Real>
double workspace_bytes(const ir::Model& model) {
  const auto kernels = backend::kernels_for<Real>(backend::supported_instruction_sets().back());
  const bool layered = backend::is_layered(model, backend::Schedule::Automatic);
  std::size_t most = 0;
  for (const ir::Term& term : model.terms) {
    const backend::CpuTerm<Real> laid_out(model, term, kernels.lanes, layered);
    most = std::max(most, kernels.workspace_bytes(laid_out.view(), laid_out.tile_vectors()));
  }
  return static_cast<double>(most);
}

double real_bytes(const problem::Problem& problem) {
  return problem.plan().precision == ir::Precision::F32 ? sizeof(float) : sizeof(double);
}

/// There are two backends: one trains, and one validates on fresh points.
void add_held_points(Needs& needs, const problem::Problem& problem, const Machine& machine) {
  const ir::Model& model = problem.model();
  for (int term = 0; term < std::ssize(model.terms); ++term) {
    const problem::TermPoints& points = problem.term_points(term);
    const double count = points_of(problem, term);
    const auto fresh = static_cast<double>(fresh_point_count(problem, term));
    needs[points.setting] += (count + fresh) * share_of_points(machine) *
                             model.terms[term].columns * real_bytes(problem);
  }
}

const char* workspace_setting(const problem::Problem& problem) {
  return problem.stages() > 0 ? "time.stages or network.width" : kNetwork;
}

template <class Real>
void add_cpu_backends(Needs& needs, const problem::Problem& problem, const Machine& machine) {
  const ir::Model& model = problem.model();
  const double copy = static_cast<double>(model.parameter_count) * sizeof(Real);
  const double workspaces = 2 * workspace_bytes<Real>(model);
  needs[kNetwork] += (kCopiesInBackend + 1) * copy;
  needs[workspace_setting(problem)] += workspaces;
  needs["the number of threads"] += (machine.threads * machine.node.size - 1) * (copy + workspaces);
  add_optimizers(needs, problem, machine, copy);
}

Needs needs_of(const problem::Problem& problem, const Machine& machine) {
  const double copy = static_cast<double>(problem.model().parameter_count) * sizeof(double);
  Needs needs = {{kNetwork, machine.is_cuda ? kCopiesToSave * copy : copy}};
  needs["time.windows"] = kCopiesToSave * copy * std::max(0, problem.plan().windows - 1);
  add_drawn_points(needs, problem);
  add_held_points(needs, problem, machine);  // for a GPU, their pinned copies
  // A checkpoint holds L-BFGS's history in double, once as tensors and once as bytes.
  if (machine.writes_checkpoints && !suits_default_strategy(problem)) {
    add_history(needs, problem.plan(), 2 * copy);
  }
  if (machine.is_cuda) return needs;
  if (problem.plan().precision == ir::Precision::F32) {
    add_cpu_backends<float>(needs, problem, machine);
  } else {
    add_cpu_backends<double>(needs, problem, machine);
  }
  return needs;
}

/// Address space that is mapped whether or not it is used. OpenBLAS would wait for its part for
/// ever, so it has to be known to fit.
double reserved_bytes(const Machine& machine) {
  constexpr double kBlasBuffer = 129 << 20;
  constexpr double kStackAndArena = 72 << 20;
  return machine.is_cuda ? 0
                         : machine.threads * kBlasBuffer + (machine.threads - 1) * kStackAndArena;
}

std::string compare(const Needs& needs, const Machine& machine, const io::MemoryLimit& limit) {
  const std::string where = machine.is_cuda
                                ? "besides the GPU's"
                                : fmt::format("on the CPU with {} thread{}", machine.threads,
                                              machine.threads == 1 ? "" : "s");
  const std::string ranks =
      machine.node.size == 1 ? ""
                             : fmt::format(", over the {} ranks of this node", machine.node.size);
  return fmt::format("about {} {}{}, and {}", io::size_text(total_of(needs)), where, ranks,
                     limit.text());
}

}  // namespace

std::string describe_memory(const problem::Problem& problem, const Machine& machine) {
  return compare(needs_of(problem, machine), machine, io::memory_limit(reserved_bytes(machine)));
}

void check_memory(const problem::Problem& problem, const Machine& machine) {
  Needs needs = needs_of(problem, machine);
  const io::MemoryLimit limit = io::memory_limit(reserved_bytes(machine));
  const std::string comparison = compare(needs, machine, limit);
  std::vector<std::string> to_lower;
  const bool fits_one_thread =
      total_of(needs) <= io::memory_limit(reserved_bytes({machine.is_cuda, 1})).bytes;
  if (total_of(needs) > limit.bytes && fits_one_thread) {
    to_lower.emplace_back("the number of threads, since each reserves address space");
  }
  while (!fits_one_thread && total_of(needs) > limit.bytes) {
    const auto largest = std::ranges::max_element(needs, {}, &Needs::value_type::second);
    to_lower.push_back(fmt::format("{} ({})", largest->first, io::size_text(largest->second)));
    needs.erase(largest);
  }
  if (to_lower.empty()) return;
  throw InputError(fmt::format("{}: not enough memory: the run needs {}; lower {}",
                               problem.source().file.string(), comparison,
                               fmt::join(to_lower, ", and ")));
}

double total_of(const Needs& needs) {
  double total = 0;
  for (const auto& need : needs) total += need.second;
  return total;
}

Needs gpu_needs(const problem::Problem& problem, int ranks) {
  const Machine machine{.is_cuda = true, .ranks = ranks};
  const ir::Model& model = problem.model();
  std::vector<std::int64_t> counts(model.terms.size());
  for (int term = 0; term < std::ssize(counts); ++term) {
    counts[term] = std::llround(std::ceil(points_of(problem, term) / ranks));
  }
  const double copy = model.parameter_count * real_bytes(problem);
  Needs needs = {{kNetwork, kCopiesInBackend * copy}};
  needs[workspace_setting(problem)] +=
      2 * backend::cuda_workspace_bytes(model, problem.plan().precision, counts);
  add_held_points(needs, problem, machine);
  add_optimizers(needs, problem, machine, copy);
  return needs;
}

}  // namespace jetpinn::solver
