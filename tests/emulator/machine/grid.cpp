#include "tests/emulator/machine/grid.hpp"

#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "kernels/cuda/block.cuh"
#include "tests/emulator/machine/device_memory.hpp"

dim3 threadIdx, blockIdx, gridDim;

namespace jetpinn::emulator {
namespace {

namespace context = boost::context;
using cuda::kWarp;

constexpr std::size_t kStackBytes = 128 << 10;
constexpr std::size_t kSharedFenceBytes = 4 << 10;

enum class Waiting { AtBarrier, AtShuffle, ForKernel };

struct Copy {
  void* target;
  const void* source;
  std::size_t bytes;
};

/// Threads last from one launch to the next, as making a fiber costs many switches.
struct Thread {
  context::fiber other;  // the thread while it waits, and the scheduler while it runs
  Waiting waiting = Waiting::ForKernel;
  double shuffled = 0;
  int shuffle_distance = 0;
  std::vector<Copy> copies;
  std::size_t committed = 0;
};

class Scheduler {
 public:
  const char* run(const cudaLaunchConfig_t& config, const std::function<void()>& kernel,
                  Order order) {
    kernel_ = &kernel;
    order_ = order;
    fault_ = nullptr;
    shared_ = {cuda::shared_memory, config.dynamicSmemBytes};
    const Bytes fence(shared_.data() + shared_.size(), kSharedFenceBytes);
    fence_off(fence);
    gridDim = config.gridDim;
    std::vector<int> blocks(std::size_t{gridDim.x} * gridDim.y);
    arrange(blocks);
    for (const int block : blocks) {
      blockIdx = {block % gridDim.x, block / gridDim.x, 0};
      poison(shared_);
      run_block(static_cast<int>(config.blockDim.x));
      if (!is_intact(fence)) fail("a kernel wrote past its shared memory");
      if (fault_ != nullptr) break;
    }
    return fault_;
  }

  Thread& current() { return threads_[threadIdx.x]; }

  void wait(Waiting reason) {
    Thread& thread = current();
    thread.waiting = reason;
    thread.other = std::move(thread.other).resume();
  }

  void fail(const char* fault) {
    if (fault_ == nullptr) fault_ = fault;
  }

  bool is_shared(const void* first, std::size_t bytes) const {
    const auto* begin = static_cast<const unsigned char*>(first);
    return begin >= shared_.data() && begin + bytes <= shared_.data() + shared_.size();
  }

 private:
  void arrange(std::span<int> indices) {
    std::iota(indices.begin(), indices.end(), 0);
    if (order_ == Order::Reverse) std::reverse(indices.begin(), indices.end());
    if (order_ == Order::Shuffled) std::shuffle(indices.begin(), indices.end(), random_);
  }

  /// Each warp runs alone as far as the next barrier, which gives a race the most room to show.
  void run_block(int thread_count) {
    std::vector<int> warps(thread_count / kWarp);
    for (int at_barrier = thread_count; at_barrier > 0;) {
      arrange(warps);
      arrange(lanes_);
      for (const int warp : warps) run_warp(warp * kWarp);
      at_barrier = count_waiting(0, thread_count, Waiting::AtBarrier);
      if (at_barrier % thread_count != 0) fail("only some threads of a block reached a barrier");
    }
  }

  void run_warp(int first) {
    for (const int lane : lanes_) resume(first + lane);
    while (const int shuffling = count_waiting(first, kWarp, Waiting::AtShuffle)) {
      if (shuffling != kWarp) fail("only some threads of a warp reached a shuffle");
      std::array<double, kWarp> offered{};
      for (int lane = 0; lane < kWarp; ++lane) offered[lane] = threads_[first + lane].shuffled;
      for (const int lane : lanes_) {
        Thread& thread = threads_[first + lane];
        thread.shuffled = offered[lane ^ thread.shuffle_distance];
        if (thread.waiting == Waiting::AtShuffle) resume(first + lane);
      }
    }
  }

  int count_waiting(int first, int count, Waiting reason) const {
    const auto begin = threads_.begin() + first;
    return static_cast<int>(std::count_if(
        begin, begin + count, [&](const Thread& thread) { return thread.waiting == reason; }));
  }

  void resume(int index) {
    Thread& thread = threads_[index];
    // After a fault, threads that are done stay so, and the others run out.
    if (fault_ != nullptr && thread.waiting == Waiting::ForKernel) return;
    if (!thread.other) thread.other = start();
    threadIdx.x = index;
    thread.other = std::move(thread.other).resume();
  }

  context::fiber start() {
    return {std::allocator_arg, context::protected_fixedsize_stack(kStackBytes),
            [this](context::fiber&& scheduler) -> context::fiber {
              current().other = std::move(scheduler);
              while (true) {
                (*kernel_)();
                if (!current().copies.empty()) fail("a kernel ended with a copy under way");
                current().copies.clear();
                current().committed = 0;
                wait(Waiting::ForKernel);
              }
            }};
  }

  std::array<Thread, kMostThreads> threads_;
  std::array<int, kWarp> lanes_{};
  const std::function<void()>* kernel_ = nullptr;
  Order order_ = Order::Forward;
  std::minstd_rand random_{1};
  Bytes shared_;
  const char* fault_ = nullptr;
};

// Never destroyed: that would unwind each fiber with an exception, which ASan cannot follow.
Scheduler& scheduler = *new Scheduler;

}  // namespace

const char* run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread,
                     Order order) {
  return scheduler.run(config, thread, order);
}

}  // namespace jetpinn::emulator

using jetpinn::emulator::scheduler;
using jetpinn::emulator::Waiting;

alignas(jetpinn::cuda::kPackBytes) unsigned char jetpinn::cuda::shared_memory
    [emulator::kMostSharedBytes + emulator::kSharedFenceBytes];

void __syncthreads() { scheduler.wait(Waiting::AtBarrier); }

double __shfl_xor_sync(unsigned mask, double value, int distance) {
  if (mask != jetpinn::cuda::kWholeWarp) scheduler.fail("only whole warps can shuffle here");
  auto& thread = scheduler.current();
  thread.shuffled = value;
  thread.shuffle_distance = distance;
  scheduler.wait(Waiting::AtShuffle);
  return thread.shuffled;
}

void __pipeline_memcpy_async(void* shared_target, const void* global_source, std::size_t bytes) {
  const auto addresses = reinterpret_cast<std::uintptr_t>(shared_target) |
                         reinterpret_cast<std::uintptr_t>(global_source);
  const bool valid = (bytes == 4 || bytes == 8 || bytes == 16) && addresses % bytes == 0 &&
                     scheduler.is_shared(shared_target, bytes) &&
                     jetpinn::emulator::device_memory().holds(global_source, bytes);
  if (!valid) return scheduler.fail("an asynchronous copy has a bad size or address");
  jetpinn::emulator::poison({static_cast<unsigned char*>(shared_target), bytes});
  scheduler.current().copies.push_back({shared_target, global_source, bytes});
}

void __pipeline_commit() { scheduler.current().committed = scheduler.current().copies.size(); }

void __pipeline_wait_prior(std::size_t prior) {
  if (prior != 0) scheduler.fail("only waiting for all copies is emulated");
  auto& thread = scheduler.current();
  const auto end = thread.copies.begin() + std::exchange(thread.committed, 0);
  std::for_each(thread.copies.begin(), end,
                [](const auto& copy) { std::memcpy(copy.target, copy.source, copy.bytes); });
  thread.copies.erase(thread.copies.begin(), end);
}
