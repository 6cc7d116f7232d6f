#include "capi/boundary.hpp"
#include "capi/handles.hpp"

using jetpinn::Device;
using jetpinn::Ranks;
using jetpinn::ResultFolder;
using namespace jetpinn::capi;

static_assert(JETPINN_DEVICE_AUTO == static_cast<int>(Device::Auto) &&
              JETPINN_DEVICE_CPU == static_cast<int>(Device::Cpu) &&
              JETPINN_DEVICE_CUDA == static_cast<int>(Device::Cuda));

namespace {

jetpinn_options default_options() {
  jetpinn_options options{};
  options.checkpoint_seconds = jetpinn::Options().checkpoint_seconds;
  return options;
}

/// All but the folder and the ranks.
jetpinn::Options translate(const jetpinn_options& c) {
  jetpinn::Options options;
  options.device = chosen(c.device, Device::Cuda, "options.device");
  options.threads = c.threads;
  options.checkpoint_seconds = c.checkpoint_seconds;
  if (c.progress != nullptr) {
    options.progress = [c](const jetpinn::Progress& now) {
      const jetpinn_progress progress{now.step, now.seconds, now.loss, now.optimizer.c_str()};
      return c.progress(&progress, c.user_data) == 0;
    };
  }
  if (c.log != nullptr) {
    options.log = [c](const std::string& line) { c.log(line.c_str(), c.user_data); };
  }
  if (c.start_from != nullptr) {
    options.start_from = std::make_shared<const jetpinn::Solution>(c.start_from->solution);
  }
  return options;
}

std::optional<ResultFolder> claim(const jetpinn_options& c, const jetpinn::Problem& problem) {
  const auto earlier = chosen(c.earlier_run, JETPINN_RESUME, "options.earlier_run");
  if (earlier == JETPINN_RESUME) {
    return ResultFolder::resume(given(c.folder, "options.folder"), problem);
  }
  if (c.folder == nullptr) return std::nullopt;
  return ResultFolder(c.folder, problem, earlier == JETPINN_OVERWRITE);
}

}  // namespace

jetpinn_status jetpinn_options_init(jetpinn_options* options, size_t size) {
  return guarded([&] { write_sized(default_options(), options, size, "options"); });
}

jetpinn_status jetpinn_solve(const jetpinn_problem* problem, const jetpinn_options* options,
                             jetpinn_solution** solution) {
  return guarded([&] {
    if (solution != nullptr) *solution = nullptr;
    const jetpinn_options c =
        options == nullptr ? default_options() : read_sized(options, default_options(), "options");
    const Ranks ranks =
        c.communicator == nullptr ? Ranks() : Ranks::of_communicator(*c.communicator);
    jetpinn::Options run;
    ranks.together([&] {
      given(solution, "solution");
      given(problem, "problem");
      run = translate(c);
      run.ranks = ranks;
      if (ranks.is_first()) run.folder = claim(c, problem->problem);
    });
    const jetpinn::Solution solved = jetpinn::solve(problem->problem, run);
    ranks.together([&] {
      *solution = new jetpinn_solution(solved);
      if (run.folder) solved.save(*run.folder);
    });
  });
}
