#include "backend/cuda/graph.hpp"

namespace jetpinn::cuda {

Graph::Graph(const Device& device, const std::function<void()>& enqueue) {
  cudaStream_t stream = device.stream();
  cudaGraph_t recorded = nullptr;
  // Relaxed, so that other threads, and cuBLAS when it loads a kernel, may allocate meanwhile.
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "start a graph");
  try {
    enqueue();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &recorded) == cudaSuccess) cudaGraphDestroy(recorded);
    throw;
  }
  check(cudaStreamEndCapture(stream, &recorded), "record a graph");
  const Owned<cudaGraph_t> graph(recorded, cudaGraphDestroy);
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiateWithFlags(&executable, recorded, 0), "prepare a graph");
  executable_.reset(executable);
}

void Graph::launch(const Device& device) const {
  check(cudaGraphLaunch(executable_.get(), device.stream()), "launch a graph");
}

}  // namespace jetpinn::cuda
