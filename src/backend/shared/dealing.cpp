#include "backend/shared/dealing.hpp"

#include <algorithm>

namespace jetpinn::backend::shared {
namespace {

std::size_t first_point(std::size_t points, std::size_t rank, std::size_t ranks) {
  return rank * (points / ranks) + std::min(rank, points % ranks);
}

/// Calls `visit(first, count)` for each run of a rank's numbers within the whole tables.
template <class Visit>
void for_each_run(std::span<const Table> tables, int rank, int ranks, Visit visit) {
  std::size_t row_start = 0;
  for (const Table& table : tables) {
    const std::size_t first = first_point(table.points, rank, ranks);
    const std::size_t count = first_point(table.points, rank + 1, ranks) - first;
    for (std::size_t row = 0; row < table.rows; ++row, row_start += table.points) {
      visit(row_start + first, count);
    }
  }
}

std::size_t part_size(std::span<const Table> tables, int rank, int ranks) {
  std::size_t size = 0;
  for_each_run(tables, rank, ranks,
               [&](std::size_t /*first*/, std::size_t count) { size += count; });
  return size;
}

}  // namespace

std::size_t own_points(const mpi::Link& link, std::size_t points) {
  return first_point(points, link.rank() + 1, link.size()) -
         first_point(points, link.rank(), link.size());
}

std::vector<double> deal(mpi::Link& link, std::span<const Table> tables,
                         std::span<const double> whole) noexcept {
  std::vector<double> part(part_size(tables, link.rank(), link.size()));
  if (link.rank() != 0) {
    link.receive(0, part);
    return part;
  }
  for (int rank = link.size() - 1; rank >= 0; --rank) {
    part.clear();
    for_each_run(tables, rank, link.size(), [&](std::size_t first, std::size_t count) {
      part.insert(part.end(), whole.data() + first, whole.data() + first + count);
    });
    if (rank != 0) link.send(rank, part);
  }
  return part;
}

std::vector<double> collect(mpi::Link& link, std::span<const Table> tables,
                            std::vector<double> own) noexcept {
  if (link.rank() != 0) {
    link.send(0, own);
    return {};
  }
  std::vector<double> whole(part_size(tables, 0, 1));
  std::vector<double>& part = own;
  for (int rank = 0; rank < link.size(); ++rank) {
    part.resize(part_size(tables, rank, link.size()));
    if (rank != 0) link.receive(rank, part);
    const double* next = part.data();
    for_each_run(tables, rank, link.size(), [&](std::size_t first, std::size_t count) {
      std::copy_n(next, count, whole.data() + first);
      next += count;
    });
  }
  return whole;
}

}  // namespace jetpinn::backend::shared
