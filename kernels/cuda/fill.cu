#include <thrust/fill.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <string>

#include "jetpinn/error.hpp"
#include "kernels/cuda/vectors.hpp"

namespace jetpinn::cuda {

template <class Real>
void fill(cudaStream_t stream, Real* first, std::size_t count, Real value) {
  try {
    thrust::fill_n(thrust::cuda::par_nosync.on(stream), first, count, value);
  } catch (const thrust::system_error& error) {
    throw RunError(std::string("the GPU failed to fill a vector: ") + error.what());
  }
}

template void fill(cudaStream_t, float*, std::size_t, float);
template void fill(cudaStream_t, double*, std::size_t, double);

}  // namespace jetpinn::cuda
