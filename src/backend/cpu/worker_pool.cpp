#include "backend/cpu/worker_pool.hpp"

namespace jetpinn::backend {
namespace {

void wait_for_change(const std::atomic<std::uint32_t>& counter, std::uint32_t old) {
  constexpr int kSpins = 4000;   // about a microsecond
  constexpr int kYields = 1000;  // on a busy machine these let the awaited thread run
  for (int tries = 0; tries < kSpins + kYields; ++tries) {
    if (counter.load(std::memory_order_acquire) != old) return;
    if (tries >= kSpins) std::this_thread::yield();
  }
  counter.wait(old);
}

void advance(std::atomic<std::uint32_t>& counter) {
  ++counter;
  counter.notify_one();
}

}  // namespace

WorkerPool::~WorkerPool() {
  for (const auto& worker : workers_) {
    worker->job = nullptr;
    advance(worker->started);
    worker->thread.join();
  }
}

void WorkerPool::serve(Worker& worker, int index) {
  for (std::uint32_t done = 0;; ++done) {
    wait_for_change(worker.started, done);
    if (worker.job == nullptr) return;
    (*worker.job)(index);
    advance(worker.finished);
  }
}

void WorkerPool::run(int workers, const std::function<void(int)>& job) {
  workers_.reserve(workers);
  while (static_cast<int>(workers_.size()) < workers - 1) {
    auto worker = std::make_unique<Worker>();
    worker->thread = std::thread(serve, std::ref(*worker), static_cast<int>(workers_.size()) + 1);
    workers_.push_back(std::move(worker));
  }
  for (int i = 0; i < workers - 1; ++i) {
    workers_[i]->job = &job;
    advance(workers_[i]->started);
  }
  job(0);
  for (int i = 0; i < workers - 1; ++i) {
    wait_for_change(workers_[i]->finished, workers_[i]->started - 1);
  }
}

}  // namespace jetpinn::backend
