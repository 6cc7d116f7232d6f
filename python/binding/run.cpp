#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>

#include <chrono>
#include <exception>
#include <functional>
#include <utility>

#include "binding.hpp"
#include "jetpinn/solution.hpp"

namespace jetpinn::python {
namespace {

using Clock = std::chrono::steady_clock;

// Taking the GIL from a busy thread costs 5 ms, so reports that only feed the display are thinned.
constexpr auto kPause = std::chrono::milliseconds(100);

/// Calls Python from a solver that runs without the GIL. Python handles its signals during those
/// calls. The first exception, Ctrl-C's included, ends the run in good order and is kept for later.
struct Callbacks {
  nb::handle on_progress;
  nb::handle on_log;
  bool every_report = false;
  bool goes_on = true;
  Clock::time_point next_report = {};
  std::exception_ptr raised = {};

  bool progress(const Progress& state, WithoutGil& released) {
    if (goes_on && (every_report || Clock::now() >= next_report)) {
      call(released, [&] {
        goes_on = on_progress(state.step, state.seconds, state.optimizer, state.loss).is(Py_True);
      });
      next_report = Clock::now() + kPause;
    }
    return goes_on;
  }

  void log(const std::string& line, WithoutGil& released) {
    if (!raised) call(released, [&] { on_log(lenient_str(line)); });
  }

  void call(WithoutGil& released, const std::function<void()>& python) {
    released.with_gil([&] {
      try {
        python();
      } catch (const std::exception&) {
        raised = std::current_exception();
        goes_on = false;
      }
    });
  }
};

/// One call of `solve`. The solution stays here, because an exception would lose a return value.
class Run {
 public:
  Run(Problem problem, Device device, int threads, std::optional<std::filesystem::path> output,
      bool overwrite, bool resume, const std::optional<Solution>& start_from, Ranks ranks)
      : problem_(std::move(problem)),
        output_(std::move(output)),
        overwrite_(overwrite),
        resume_(resume) {
    options_.ranks = std::move(ranks);
    options_.device = device;
    options_.threads = threads;
    if (start_from) options_.start_from = std::make_shared<const Solution>(*start_from);
  }

  Solution execute(nb::handle progress, nb::handle log, bool every_report) {
    Callbacks callbacks{progress, log, every_report};
    train_and_save(callbacks);
    options_.ranks.together([&] {
      if (callbacks.raised) std::rethrow_exception(callbacks.raised);
    });
    return *solution_;
  }

  std::optional<Solution> solution() const { return solution_; }
  bool is_saved() const { return is_saved_; }

 private:
  void train_and_save(Callbacks& callbacks) {
    WithoutGil released;
    Options options = options_;
    options.progress = [&](const Progress& state) { return callbacks.progress(state, released); };
    options.log = [&](const std::string& line) { callbacks.log(line, released); };
    check_resources(problem_, options);
    options.ranks.together([&] {
      if (!output_ || !options.ranks.is_first()) return;
      options.folder = resume_ ? ResultFolder::resume(*output_, problem_)
                               : ResultFolder(*output_, problem_, overwrite_);
    });
    solution_ = solve(problem_, options);
    options.ranks.together([&] {
      if (options.folder) solution_->save(*options.folder);
    });
    is_saved_ = output_.has_value();
  }

  Problem problem_;
  Options options_;
  std::optional<std::filesystem::path> output_;
  bool overwrite_;
  bool resume_;
  std::optional<Solution> solution_;
  bool is_saved_ = false;
};

}  // namespace

void bind_run(nb::module_& module) {
  nb::enum_<Device>(module, "Device")
      .value("auto", Device::Auto)
      .value("cpu", Device::Cpu)
      .value("cuda", Device::Cuda);
  nb::class_<Ranks>(module, "Ranks")
      .def(nb::init<>())
      .def_static("of_communicator", &Ranks::of_communicator, "handle"_a)
      .def_prop_ro("is_first", &Ranks::is_first)
      .def(
          "together",
          [](const Ranks& ranks, const nb::callable& work) {
            nb::object result;
            ranks.together([&] { result = work(); });
            return result;
          },
          "work"_a);
  nb::class_<Run>(module, "Run")
      .def(nb::init<Problem, Device, int, std::optional<std::filesystem::path>, bool, bool,
                    const std::optional<Solution>&, Ranks>(),
           "problem"_a, "device"_a, "threads"_a, "output"_a.none(), "overwrite"_a, "resume"_a,
           "start_from"_a.none(), "ranks"_a)
      .def("execute", &Run::execute, "progress"_a, "log"_a, "every_report"_a)
      .def_prop_ro("solution", &Run::solution)
      .def_prop_ro("is_saved", &Run::is_saved);
}

}  // namespace jetpinn::python
