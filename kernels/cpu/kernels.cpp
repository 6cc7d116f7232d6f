#include "kernels/cpu/term_pass.hpp"
#include "kernels/cpu/vector_operations.hpp"

namespace jetpinn::cpu::JETPINN_ISA {

template <class Real>
Kernels<Real> kernels() {
  return {Simd<Real>::kLanes,  TermPass<Real>::workspace_bytes,
          TermPass<Real>::run, collect<Real>,
          adam<Real>,          dot<Real>,
          combine<Real>};
}

template Kernels<float> kernels();
template Kernels<double> kernels();

}  // namespace jetpinn::cpu::JETPINN_ISA
