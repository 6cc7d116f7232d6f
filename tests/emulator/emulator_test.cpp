// The emulator must catch the mistakes that it is there to catch.

#include "tests/emulator/machine/emulator.hpp"

#include <cuda_pipeline_primitives.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "backend/cuda/graph.hpp"
#include "backend/cuda/memory.hpp"
#include "jetpinn/error.hpp"
#include "kernels/cuda/block.cuh"

namespace jetpinn::emulator {
namespace {

using cuda::kThreads;
using cuda::shared_at;
using cuda::thread_index;

constexpr int kSharedBytes = kThreads * sizeof(double);

/// A kernel with one output for each thread.
struct Probe {
  void (*body)(double* out);
  double* out;

  static cuda::Kernel<Probe> kernel() {
    return [](Probe probe) { probe.body(probe.out); };
  }
};

std::vector<double> run(void (*body)(double*), Order order = Order::Forward,
                        int shared_bytes = kSharedBytes) {
  install({.order = order});
  const cuda::Device device;
  cuda::Buffer buffer(device, "nothing");
  const Probe probe{body, buffer.reserve<double>(kThreads)};
  device.launch(probe, dim3(1), shared_bytes);
  return cuda::download(device, probe.out, kThreads);
}

bool has_nan(const std::vector<double>& values) {
  return std::any_of(values.begin(), values.end(), [](double v) { return std::isnan(v); });
}

template <bool Barrier>
void read_from_thread_zero(double* out) {
  if (thread_index() == 0) *shared_at<double>(0) = 7;
  if (Barrier) __syncthreads();
  out[thread_index()] = *shared_at<double>(0);
}

TEST(Emulator, ShowsARaceInSomeThreadOrder) {
  const std::vector<double> sevens(kThreads, 7);
  for (const Order order : {Order::Forward, Order::Reverse, Order::Shuffled}) {
    EXPECT_EQ(run(read_from_thread_zero<true>, order), sevens);
    EXPECT_EQ(has_nan(run(read_from_thread_zero<false>, order)), order != Order::Forward);
  }
}

TEST(Emulator, ShufflesWithinWarps) {
  const auto sums = run([](double* out) { out[thread_index()] = cuda::block_sum(thread_index()); });
  EXPECT_EQ(sums, std::vector<double>(kThreads, 255.0 * 128));
}

template <bool Wait>
void copy_through_shared(double* out) {
  double* own = shared_at<double>(0) + thread_index();
  *own = 1;
  out[thread_index()] = 2;
  __pipeline_memcpy_async(own, out + thread_index(), sizeof(double));
  __pipeline_commit();
  if (Wait) __pipeline_wait_prior(0);
  const double seen = *own;
  __pipeline_wait_prior(0);
  out[thread_index()] = seen;
}

TEST(Emulator, MemoryIsNanUntilWritten) {
  EXPECT_TRUE(has_nan(run([](double* /*out*/) {})));
  EXPECT_TRUE(has_nan(run(copy_through_shared<false>)));
  EXPECT_EQ(run(copy_through_shared<true>), std::vector<double>(kThreads, 2));
}

TEST(Emulator, RefusesDivergentBarriersAndShuffles) {
  const auto barrier = [](double* /*out*/) {
    if (thread_index() > 40) __syncthreads();
  };
  const auto shuffle = [](double* /*out*/) {
    if (thread_index() > 40) __shfl_xor_sync(cuda::kWholeWarp, 1.0, 1);
  };
  EXPECT_THROW(run(barrier), RunError);
  EXPECT_THROW(run(shuffle), RunError);
}

#ifndef __SANITIZE_ADDRESS__  // which would stop the program at the write
TEST(Emulator, CatchesOverruns) {
  EXPECT_THROW(run([](double* out) { out[thread_index() + 1] = 0; }), RunError);
  EXPECT_THROW(run([](double* out) { out[thread_index() - 1] = 0; }), RunError);
  EXPECT_THROW(run([](double* /*out*/) { *shared_at<double>(kSharedBytes) = 0; }), RunError);
}
#endif

TEST(Emulator, LimitsSharedMemoryWithoutTheOptIn) {
  EXPECT_NO_THROW(run([](double* /*out*/) {}, Order::Forward, 48 << 10));
  EXPECT_THROW(run([](double* /*out*/) {}, Order::Forward, (48 << 10) + 1), RunError);
}

TEST(Emulator, KeepsDeviceMemoryFromTheHost) {
  install({});
  const cuda::Device device;
  cuda::Buffer buffer(device, "nothing");
  double* values = buffer.reserve<double>(4);
  const double host = 0;
  EXPECT_THROW(cuda::download(device, values, 5), RunError);
  EXPECT_THROW(cuda::download(device, &host, 1), RunError);
  EXPECT_DEATH(*static_cast<volatile double*>(values) = 1, "");
}

TEST(Emulator, AllowsOnlyLaunchesDuringACapture) {
  install({});
  const cuda::Device device;
  cuda::Buffer buffer(device, "nothing");
  EXPECT_THROW(cuda::Graph(device, [&] { buffer.reserve<double>(1); }), RunError);
  EXPECT_THROW(cuda::Graph(device, [&] { device.synchronize(); }), RunError);
  EXPECT_NO_THROW(device.synchronize());
}

}  // namespace
}  // namespace jetpinn::emulator
