#pragma once

// What the CPU backend takes from the machine: its instruction set's kernels.

#include <boost/align/aligned_allocator.hpp>
#include <vector>

#include "backend/cpu/cpu_backend.hpp"
#include "kernels/cpu/kernels.hpp"

namespace jetpinn::backend {

template <class T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator<T, cpu::kAlignment>>;

template <class Real>
cpu::Kernels<Real> kernels_for(InstructionSet set);

}  // namespace jetpinn::backend
