#pragma once

#include <cstdint>

#include "tests/emulator/machine/device_memory.hpp"

namespace jetpinn::emulator {

/// A library's matrix argument: column-major, and `rows` × `columns` once it is transposed.
template <class Real>
struct Operand {
  Real* first;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t stride;
  bool transposed = false;

  Real& at(std::int64_t row, std::int64_t column) const {
    return transposed ? first[column + row * stride] : first[row + column * stride];
  }

  bool is_valid() const {
    return rows > 0 && columns > 0 && stride >= (transposed ? columns : rows) &&
           device_memory().holds(first, (&at(rows - 1, columns - 1) + 1 - first) * sizeof(Real));
  }
};

}  // namespace jetpinn::emulator
