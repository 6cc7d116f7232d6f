#include "backend/cpu/worker_pool.hpp"

#include <algorithm>
#include <chrono>
#include <tuple>

#include "backend/cpu/cpu_backend.hpp"

namespace jetpinn::backend {
namespace {

/// Spins for about as long as sleeping and waking would take, and then sleeps.
template <class Value, class Pause>
void wait_for_change(const std::atomic<Value>& value, Value old, Pause pause) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds kPatience(200);
  constexpr int kSpins = 16000;  // a few microseconds
  for (const Clock::time_point start = Clock::now(); Clock::now() - start < kPatience; pause()) {
    for (int spin = 0; spin < kSpins; ++spin) {
      if (value.load(std::memory_order_acquire) != old) return;
    }
  }
  value.wait(old);
}

}  // namespace

void WorkerPool::Portion::run() const {
  for (int index = first; index < end; index += step) (*job)(index);
}

void WorkerPool::Helper::announce(State next) {
  state.store(next, std::memory_order_release);
  ++offers;
  offers.notify_one();
}

bool WorkerPool::Helper::claim(State next) {
  State offered = State::Offered;
  return state.compare_exchange_strong(offered, next);
}

void WorkerPool::Helper::serve() {
  for (std::uint32_t seen = offers; state != State::Dismissed; seen = offers) {
    if (claim(State::Running)) {
      portion.run();
      state = State::Idle;
      state.notify_one();
    }
    // An idle helper gives way to any other thread; the caller, whom the job waits for, does not.
    wait_for_change(offers, seen, std::this_thread::yield);
  }
}

WorkerPool::~WorkerPool() {
  // A forked child has none of its parent's threads, whose handles may by now name threads of its
  // own. They can be neither joined nor destroyed.
  for (auto& helper : helpers_) {
    if (helper->process != getpid()) std::ignore = helper.release();
  }
  std::erase(helpers_, nullptr);
  for (const auto& helper : helpers_) helper->announce(State::Dismissed);
  for (const auto& helper : helpers_) helper->thread.join();
}

int WorkerPool::workers_for(double shares) const {
  return static_cast<int>(std::clamp<double>(shares, 1, most_workers_));
}

void WorkerPool::run(int workers, const std::function<void(int)>& job) {
  if (workers <= 1) return job(0);
  if (cores_ == 0) cores_ = available_cores();
  const int threads = std::min(workers, cores_);
  helpers_.reserve(threads);
  while (static_cast<int>(helpers_.size()) < threads - 1) {
    auto helper = std::make_unique<Helper>();
    helper->thread = std::thread(&Helper::serve, helper.get());
    helpers_.push_back(std::move(helper));
  }
  for (int i = 0; i < threads - 1; ++i) {
    helpers_[i]->portion = {&job, i + 1, threads, workers};
    helpers_[i]->announce(State::Offered);
  }
  Portion{&job, 0, threads, workers}.run();
  for (int i = 0; i < threads - 1; ++i) {
    if (helpers_[i]->claim(State::Idle)) helpers_[i]->portion.run();
  }
  for (int i = 0; i < threads - 1; ++i) wait_for_change(helpers_[i]->state, State::Running, [] {});
}

}  // namespace jetpinn::backend
