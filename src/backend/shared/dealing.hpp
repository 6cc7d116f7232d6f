#pragma once

// Each rank has a run of every term's points. The first ranks get what is left over.

#include <cstddef>
#include <span>
#include <vector>

#include "mpi/link.hpp"

namespace jetpinn::backend::shared {

/// Numbers laid out as [row][point], such as a term's columns or its residuals.
struct Table {
  std::size_t rows = 0;
  std::size_t points = 0;  // of all ranks
};

std::size_t own_points(const mpi::Link& link, std::size_t points);

/// From rank 0, which has the tables one after another, to each rank's part of them.
std::vector<double> deal(mpi::Link& link, std::span<const Table> tables,
                         std::span<const double> whole) noexcept;

/// The reverse. Empty but on rank 0.
std::vector<double> collect(mpi::Link& link, std::span<const Table> tables,
                            std::vector<double> own) noexcept;

}  // namespace jetpinn::backend::shared
