#include "solve/shared_evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <limits>
#include <utility>

#include "solve/window/window_evaluator.hpp"

namespace jetpinn::solver {
namespace {

/// Points that go to a backend at once: enough to repay the call, and few enough to stay in cache.
constexpr std::size_t kBlock = 512;
/// The least work that repays starting a thread.
constexpr double kMultiplyAddsPerThread = 2e6;
/// Each open window has a backend and its workspace, and there may be thousands of windows.
constexpr std::size_t kMostOpenWindows = 64;
constexpr std::size_t kRecentEvaluators = 16;

Gaps& operator+=(Gaps& sum, const Gaps& part) {
  sum.outside += part.outside;
  sum.unsolved += part.unsolved;
  sum.undefined += part.undefined;
  return sum;
}

}  // namespace

/// Serves one thread at a time, and keeps its backends and buffers from call to call.
class SharedEvaluator::Worker {
 public:
  explicit Worker(const SharedEvaluator& shared)
      : shared_(shared),
        model_(shared.model_),
        time_axis_(time_axis(model_.problem)),
        queues_(model_.windows.size()),
        open_(std::min(model_.windows.size(), kMostOpenWindows)) {
    if (!time_axis_) return;
    for (const Window& window : model_.windows) {
      ends_.push_back(window.problem.axes()[*time_axis_].high);
    }
    ends_.back() += model_.problem.axes()[*time_axis_].slack();
  }

  /// Takes blocks of points from `next` until there are none.
  Gaps run(const EvaluationJob& job, std::size_t block, std::atomic<std::size_t>& next) {
    gaps_ = {};
    const std::size_t axes = shared_.axes_;
    for (std::size_t first = 0; (first = next.fetch_add(block)) < job.points;) {
      const std::size_t count = std::min(block, job.points - first);
      const std::span<const double> points = job.read(first, count, gathered_);
      for (std::size_t k = 0; k < count; ++k) add(job, first + k, points.subspan(k * axes, axes));
    }
    for (const std::size_t window : used_) {
      flush(job, window);
      queues_[window].is_used = false;
    }
    used_.clear();
    return gaps_;
  }

 private:
  /// Points that wait for a block of their window's to fill, in whatever order the times come.
  struct Queue {
    std::vector<std::size_t> rows;
    std::vector<double> coordinates;
    bool is_used = false;
  };

  struct OpenWindow {
    std::size_t window;
    WindowEvaluator evaluator;
  };

  /// The time at which two windows meet belongs to the earlier one, which the later only imitates.
  std::optional<std::size_t> window_of(std::span<const double> point) {
    if (!model_.problem.contains(point)) {
      ++gaps_.outside;
      return std::nullopt;
    }
    if (!time_axis_) return 0;
    const auto end = std::ranges::lower_bound(ends_, point[*time_axis_]);
    if (end != ends_.end()) return end - ends_.begin();
    ++gaps_.unsolved;
    return std::nullopt;
  }

  void add(const EvaluationJob& job, std::size_t row, std::span<const double> point) {
    const std::optional<std::size_t> window = window_of(point);
    if (!window) {
      for (std::size_t quantity = 0; quantity < shared_.quantities_.size(); ++quantity) {
        value(job, row, quantity) = std::numeric_limits<double>::quiet_NaN();
      }
      return;
    }
    Queue& queue = queues_[*window];
    if (!std::exchange(queue.is_used, true)) used_.push_back(*window);
    queue.rows.push_back(row);
    for (const double coordinate : point) queue.coordinates.push_back(coordinate);
    if (queue.rows.size() == kBlock) flush(job, *window);
  }

  void flush(const EvaluationJob& job, std::size_t window) {
    Queue& queue = queues_[window];
    const std::size_t width = shared_.quantities_.size();
    results_.resize(queue.rows.size() * width);
    evaluator_of(window).evaluate(queue.coordinates, results_);
    const double* result = results_.data();
    for (const std::size_t row : queue.rows) {
      bool is_undefined = false;
      for (std::size_t quantity = 0; quantity < width; ++quantity, ++result) {
        value(job, row, quantity) = *result;
        is_undefined |= std::isnan(*result);
      }
      gaps_.undefined += is_undefined ? 1 : 0;
    }
    queue.rows.clear();
    queue.coordinates.clear();
  }

  WindowEvaluator& evaluator_of(std::size_t window) {
    std::optional<OpenWindow>& slot = open_[window % kMostOpenWindows];
    if (!slot || slot->window != window) {
      slot = {window, WindowEvaluator(model_.windows[window], shared_.compiled(window), 1)};
    }
    return slot->evaluator;
  }

  static double& value(const EvaluationJob& job, std::size_t row, std::size_t quantity) {
    return job.values[row * job.point_stride + quantity * job.quantity_stride];
  }

  const SharedEvaluator& shared_;
  const TrainedModel& model_;
  std::optional<std::size_t> time_axis_;
  std::vector<double> ends_;  // of the windows
  std::vector<Queue> queues_;
  std::vector<std::size_t> used_;  // the windows that this call has points in
  std::vector<std::optional<OpenWindow>> open_;
  std::vector<double> gathered_;
  std::vector<double> results_;
  Gaps gaps_;
};

SharedEvaluator::SharedEvaluator(const TrainedModel& model, std::vector<std::string> quantities)
    : model_(model),
      quantities_(std::move(quantities)),
      axes_(model.problem.axes().size()),
      compiled_(model.windows.size()) {
  const problem::Quantities first = compiled(0);  // refuses a bad quantity now
  const ir::Term& term = first.model().terms.front();
  cost_per_point_ = ir::cost_per_point(first.model(), term) + term.columns;
}

SharedEvaluator::~SharedEvaluator() = default;

Gaps SharedEvaluator::run(const EvaluationJob& job, int threads) const {
  constexpr std::size_t kSmallestBlock = 16;
  const double shares = static_cast<double>(job.points) * cost_per_point_ / kMultiplyAddsPerThread;
  const auto workers = static_cast<std::size_t>(std::clamp<double>(shares, 1, threads));
  const std::size_t block = std::clamp(job.points / workers, kSmallestBlock, kBlock);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    std::unique_ptr<Worker> worker = hire();  // and if it throws, it goes with its queues
    const Gaps gaps = worker->run(job, block, next);
    const std::lock_guard lock(idle_mutex_);
    idle_.push_back(std::move(worker));
    return gaps;
  };
  std::vector<std::future<Gaps>> others;
  while (others.size() + 1 < workers) others.push_back(std::async(std::launch::async, work));
  Gaps gaps = work();
  for (std::future<Gaps>& other : others) gaps += other.get();
  return gaps;
}

Gaps SharedEvaluator::run(std::span<const double> points, std::span<double> values,
                          int threads) const {
  const std::size_t count = count_points(points, axes_);
  check_room(count, values);
  const auto read = [this, &points](std::size_t first, std::size_t size, std::vector<double>&) {
    return points.subspan(first * axes_, size * axes_);
  };
  return run({count, read, values.data(), quantities_.size(), 1}, threads);
}

std::vector<double> SharedEvaluator::values(std::span<const double> points, int threads,
                                            Gaps* gaps) const {
  std::vector<double> result(count_points(points, axes_) * quantities_.size());
  const Gaps found = run(points, result, threads);
  if (gaps != nullptr) *gaps += found;
  return result;
}

void SharedEvaluator::check_room(std::size_t points, std::span<const double> values) const {
  const std::size_t width = quantities_.size();
  if (values.size() % width == 0 && values.size() / width == points) return;
  throw InputError(fmt::format("there is room for {} values, but not for just {} at {} points",
                               values.size(), width, points));
}

problem::Quantities SharedEvaluator::compiled(std::size_t window) const {
  const std::lock_guard lock(compiled_mutex_);
  std::optional<problem::Quantities>& slot = compiled_[window];
  if (!slot) slot = compile_quantities(model_.windows[window], quantities_);
  return *slot;
}

std::unique_ptr<SharedEvaluator::Worker> SharedEvaluator::hire() const {
  const std::lock_guard lock(idle_mutex_);
  if (idle_.empty()) return std::make_unique<Worker>(*this);
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

std::shared_ptr<const SharedEvaluator> RecentEvaluators::get(
    const TrainedModel& model, const std::vector<std::string>& quantities) {
  const std::lock_guard lock(mutex_);
  auto found = std::ranges::find(evaluators_, quantities, &SharedEvaluator::quantities);
  if (found == evaluators_.end()) {
    auto evaluator = std::make_shared<const SharedEvaluator>(model, quantities);
    if (evaluators_.size() == kRecentEvaluators) evaluators_.pop_back();
    found = evaluators_.insert(evaluators_.end(), std::move(evaluator));
  }
  std::rotate(evaluators_.begin(), found, found + 1);
  return evaluators_.front();
}

}  // namespace jetpinn::solver
