// The CUDA runtime. A stream only queues its work, and runs it when the host waits: as late as a
// GPU might, so that the host cannot get away with reading too early or reusing a buffer too soon.

#include <cuda_runtime.h>

#include <climits>
#include <cstdlib>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "kernels/cuda/launch.hpp"
#include "tests/emulator/machine/device_memory.hpp"
#include "tests/emulator/machine/grid.hpp"

namespace jetpinn::emulator {
using Work = std::function<const char*()>;  // returns what went wrong, or null
}

struct CUgraph_st {
  std::vector<jetpinn::emulator::Work> nodes;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
  std::deque<jetpinn::emulator::Work> queue;
  std::size_t finished = 0;
  const char* fault = nullptr;  // as on a GPU, it stays
  std::optional<CUgraph_st> capture;
};

struct CUevent_st {
  cudaStream_t stream = nullptr;
  std::size_t position = 0;
};

namespace jetpinn::emulator {
namespace {

constexpr std::size_t kSharedWithoutOptIn = 48 << 10;
constexpr std::size_t kReservedShared = 1 << 10;
constexpr unsigned kTallestGrid = 65535;

Gpu installed;
Counts counted;
int live = 0;
std::set<cudaStream_t> streams;
std::map<const void*, std::size_t> shared_allowed;
cudaError_t last_error = cudaSuccess;
const char* last_reason = "no error";

cudaError_t fail(cudaError_t error, const char* reason) {
  last_reason = reason;
  return last_error = error;
}

bool capturing() {
  return std::any_of(streams.begin(), streams.end(),
                     [](cudaStream_t stream) { return stream->capture.has_value(); });
}

cudaError_t refuse_in_capture() {
  return fail(cudaErrorStreamCaptureUnsupported, "only launches are allowed during a capture");
}

std::size_t most_shared() { return installed.shared_per_multiprocessor - kReservedShared; }

template <class Resource>
cudaError_t create(Resource** handle, Resource resource = {}) {
  *handle = new Resource(std::move(resource));
  ++live;
  return cudaSuccess;
}

template <class Resource>
cudaError_t destroy(Resource* handle) {
  delete handle;
  --live;
  return cudaSuccess;
}

cudaError_t begin_allocation() {
  if (capturing()) return refuse_in_capture();
  if (counted.allocations++ != installed.failing_allocation) return cudaSuccess;
  return fail(cudaErrorMemoryAllocation, "out of memory");
}

cudaError_t enqueue_kernel(cudaStream_t stream, Work work) {
  if (stream == nullptr) return fail(cudaErrorInvalidValue, "the default stream was used");
  if (stream->capture) {
    stream->capture->nodes.push_back(std::move(work));
  } else {
    stream->queue.push_back(std::move(work));
    ++counted.launches;
  }
  return cudaSuccess;
}

std::size_t end_of(cudaStream_t stream) { return stream->finished + stream->queue.size(); }

cudaError_t run_until(cudaStream_t stream, std::size_t position) {
  if (capturing()) return refuse_in_capture();
  if (stream->finished < position) {
    const DeviceMemory::Access access(device_memory());
    for (; stream->finished < position; ++stream->finished, stream->queue.pop_front()) {
      if (stream->fault == nullptr) stream->fault = stream->queue.front()();
    }
    if (!device_memory().fences_intact()) stream->fault = "a kernel wrote outside an allocation";
  }
  return stream->fault == nullptr ? cudaSuccess : fail(cudaErrorLaunchFailure, stream->fault);
}

}  // namespace

void install(const Gpu& gpu) {
  installed = gpu;
  counted = {};
}

Counts& counts() { return counted; }

int live_resources() { return live; }

int queued_work() {
  std::size_t queued = 0;
  for (cudaStream_t stream : streams) queued += stream->queue.size();
  return static_cast<int>(queued);
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel,
                   std::function<void()> thread) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  if (grid.x == 0 || grid.x > INT_MAX || grid.y == 0 || grid.y > kTallestGrid || grid.z != 1) {
    return fail(cudaErrorInvalidValue, "the grid is empty or too large");
  }
  if (block.x == 0 || block.x > kMostThreads || block.x % cuda::kWarp != 0 ||
      block.y * block.z != 1) {
    return fail(cudaErrorInvalidValue, "a block must be 1 to 32 whole warps in a row");
  }
  const std::size_t allowed = shared_allowed.try_emplace(kernel, kSharedWithoutOptIn).first->second;
  if (config.dynamicSmemBytes > std::min(allowed, most_shared())) {
    return fail(cudaErrorInvalidValue, "the kernel may not use that much shared memory");
  }
  return enqueue_kernel(config.stream, [config, body = std::move(thread), order = installed.order] {
    return run_grid(config, body, order);
  });
}

cudaError_t launch_plain(cudaStream_t stream, std::function<void()> work) {
  return enqueue_kernel(stream, [body = std::move(work)]() -> const char* {
    body();
    return nullptr;
  });
}

}  // namespace jetpinn::emulator

using namespace jetpinn::emulator;

const char* cudaGetErrorString(cudaError_t /*error*/) { return last_reason; }

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) {
  if (!installed.has_driver) return fail(cudaErrorInsufficientDriver, "no driver");
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {"emulator (no GPU)",
                 0,
                 installed.architecture,
                 0,
                 installed.multiprocessors,
                 installed.l2_bytes,
                 installed.shared_per_multiprocessor,
                 most_shared(),
                 kReservedShared};
  return cudaSetDevice(device);
}

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess : fail(cudaErrorInvalidValue, "there is no such device");
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute /*attribute*/, int bytes) {
  if (std::cmp_greater(bytes, most_shared())) {
    return fail(cudaErrorInvalidValue, "the GPU does not have that much shared memory");
  }
  shared_allowed[kernel] = bytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  if (const cudaError_t status = begin_allocation()) return status;
  *memory = device_memory().allocate(bytes);
  if (*memory == nullptr) return fail(cudaErrorMemoryAllocation, "out of memory");
  counted.allocated_bytes += bytes;
  ++live;
  return cudaSuccess;
}

/// Unlike the real one it does not wait, so queued work that needs the memory finds NaN.
cudaError_t cudaFree(void* memory) {
  if (capturing()) return refuse_in_capture();
  if (!device_memory().release(memory)) return fail(cudaErrorInvalidValue, "no such allocation");
  --live;
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  if (const cudaError_t status = begin_allocation()) return status;
  *memory = std::malloc(bytes);
  ++live;
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* memory) {
  std::free(memory);
  --live;
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, std::size_t bytes,
                            cudaMemcpyKind kind, cudaStream_t stream) {
  if (capturing()) return refuse_in_capture();
  const bool upload = kind == cudaMemcpyHostToDevice;
  if (!device_memory().holds(upload ? target : source, bytes) ||
      device_memory().holds(upload ? source : target, 1)) {
    return fail(cudaErrorInvalidValue, "a copy is out of bounds or goes the wrong way");
  }
  ++(upload ? counted.uploads : counted.downloads);
  counted.copied_bytes += bytes;
  stream->queue.emplace_back([=]() -> const char* {
    std::memcpy(target, source, bytes);
    return nullptr;
  });
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const cudaError_t status = create(stream);
  streams.insert(*stream);
  return status;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  streams.erase(stream);
  return destroy(stream);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  ++counted.synchronizations;
  return run_until(stream, end_of(stream));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return create(event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  if (capturing()) return refuse_in_capture();
  *event = {stream, end_of(stream)};
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return event->stream == nullptr ? cudaSuccess : run_until(event->stream, event->position);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  if (capturing()) return refuse_in_capture();
  stream->capture.emplace();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  if (!stream->capture) return fail(cudaErrorInvalidValue, "the stream is not being captured");
  return create(graph, *std::exchange(stream->capture, std::nullopt));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  ++counted.graphs_built;
  return create(executable, {*graph});
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return destroy(executable); }

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  if (capturing()) return refuse_in_capture();
  ++counted.graph_launches;
  counted.graph_nodes_run += static_cast<int>(executable->nodes.size());
  stream->queue.insert(stream->queue.end(), executable->nodes.begin(), executable->nodes.end());
  return cudaSuccess;
}
