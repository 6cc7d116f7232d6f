#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

namespace jetpinn::backend {

/// Threads that persist between jobs, since a training step can be shorter than waking one up.
/// They spin briefly, then yield, and then sleep.
class WorkerPool {
 public:
  WorkerPool() = default;
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  /// Runs job(0) here and job(1..workers-1) on threads, which start on first use. Jobs do not
  /// throw.
  void run(int workers, const std::function<void(int)>& job);

 private:
  struct alignas(64) Worker {
    std::atomic<std::uint32_t> started{0};
    std::atomic<std::uint32_t> finished{0};
    const std::function<void(int)>* job = nullptr;  // null ends the thread
    std::thread thread;
  };

  static void serve(Worker& worker, int index);

  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace jetpinn::backend
