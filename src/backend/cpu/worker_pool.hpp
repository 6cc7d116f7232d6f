#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

namespace jetpinn::backend {

/// Threads that persist between jobs, since a training step can be shorter than waking one up.
/// There are never more of them than cores, and the caller does the work of any that is late. So
/// on a busy machine nobody waits for a thread that is not running.
class WorkerPool {
 public:
  explicit WorkerPool(int most_workers) : most_workers_(most_workers) {}
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  int most_workers() const { return most_workers_; }

  /// For a job of this many times the least work that repays another thread.
  int workers_for(double shares) const;

  /// Runs job(0) here, and job(1..workers-1) on any thread; threads start on first use. The calls
  /// may run one after another, so they must not wait for each other. They do not throw.
  void run(int workers, const std::function<void(int)>& job);

 private:
  enum class State : std::uint32_t { Idle, Offered, Running, Dismissed };

  /// Every `step`th call of a job.
  struct Portion {
    const std::function<void(int)>* job = nullptr;
    int first = 0;
    int step = 0;
    int end = 0;

    void run() const;
  };

  struct alignas(64) Helper {
    std::atomic<std::uint32_t> offers{0};
    std::atomic<State> state{State::Idle};
    Portion portion;
    std::thread thread;
    pid_t process = getpid();

    void announce(State next);
    bool claim(State next);
    void serve();
  };

  int most_workers_;
  int cores_ = 0;  // until a job first wants several
  std::vector<std::unique_ptr<Helper>> helpers_;
};

}  // namespace jetpinn::backend
