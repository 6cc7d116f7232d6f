#pragma once

#include <memory>

#include "backend/cuda/device_model.hpp"
#include "backend/cuda/vector_store.hpp"
#include "backend/jacobian.hpp"

namespace jetpinn::cuda {

/// Keeps references to its arguments. It has a tiling of its own, whatever the schedule.
template <class Real>
std::unique_ptr<backend::Jacobian> make_cuda_jacobian(const Device& device,
                                                      const DeviceModel<Real>& model,
                                                      const VectorStore<Real>& vectors);

}  // namespace jetpinn::cuda
