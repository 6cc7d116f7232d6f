#include "network/growth.hpp"

#include <algorithm>

#include "network/initialization.hpp"

namespace jetpinn::network {

std::vector<double> widened(const ir::Model& narrow, const std::vector<double>& parameters,
                            const ir::Model& wide, std::uint64_t seed) {
  std::vector<double> grown = initial_parameters(wide, seed);
  for (std::size_t k = 0; k < narrow.tensors.size(); ++k) {
    const ir::Tensor& from = narrow.tensors[k];
    const ir::Tensor& to = wide.tensors[k];
    const std::int64_t old_columns = from.shape.size() > 1 ? from.shape[1] : 1;
    const std::int64_t columns = to.shape.size() > 1 ? to.shape[1] : 1;
    for (std::int64_t row = 0; row < from.shape[0]; ++row) {
      double* entries = grown.data() + to.first + row * columns;
      std::fill(
          std::copy_n(parameters.data() + from.first + row * old_columns, old_columns, entries),
          entries + columns, 0);
    }
  }
  // A triangle's rows differ in length. Its new neurons start unconnected among themselves too.
  for (std::size_t k = 0; k < narrow.antisymmetric.size(); ++k) {
    const math::Antisymmetric& from = narrow.antisymmetric[k];
    const math::Antisymmetric& to = wide.antisymmetric[k];
    for (int row = 0; row < to.size; ++row) {
      for (int column = row + 1; column < to.size; ++column) {
        grown[to.parameter(row, column)] =
            column < from.size ? parameters[from.parameter(row, column)] : 0;
      }
    }
  }
  return grown;
}

}  // namespace jetpinn::network
