#include "backend/cuda/tiling.hpp"

#include <algorithm>
#include <climits>
#include <numeric>
#include <set>
#include <utility>

#include "backend/row_plan.hpp"
#include "jetpinn/error.hpp"

namespace jetpinn::cuda {
namespace {

constexpr int kLargestFusedTile = kThreads;  // a thread for each point in the programs
constexpr int kScratchTile = 16;
constexpr int kLargestChunk = 1 << 16;
constexpr int kChunkInL2Caches = 4;

// Two blocks on a multiprocessor hide each other's barriers. That pays once their tiles still
// have this many points, and each block at least this many multiply-adds.
constexpr int kSmallestPairedTile = 8;
constexpr double kSmallestPairedWork = 1e5;

std::int64_t round_up(std::int64_t value, std::int64_t unit) {
  return ceil_div(value, unit) * unit;
}

class TermTiler {
 public:
  TermTiler(const Workload& workload, std::size_t index)
      : term_(workload.model.terms[index]),
        count_(workload.counts[index]),
        pack_(kPackBytes / workload.real_bytes),
        work_(static_cast<double>(count_) * (1 + ir::cost_per_point(workload.model, term_))) {
    for (const ir::Evaluation& evaluation : term_.evaluations) {
      rows_.push_back(backend::plan_rows(workload.model.networks[evaluation.network]).rows);
      granule_ = std::max(granule_, pack_ / std::gcd(pack_, evaluation.layout.components()));
    }
  }

  std::int64_t count() const { return count_; }
  double work() const { return work_; }

  /// Whether a tile of about `points`, or of all the points there are, fits in `room` numbers.
  bool fits(int points, std::int64_t room) const {
    return count_ == 0 ||
           lay_out(round_up(std::min<std::int64_t>(points, count_), granule_)).size <= room;
  }

  /// The smallest tile that gets `blocks` blocks through the points in the fewest rounds.
  TileLayout balanced(int blocks, int most_points, std::int64_t room) const {
    int granules = 1;
    for (int step = most_points / granule_; step > 0; step /= 2) {
      const int points = (granules + step) * granule_;
      if (points <= most_points && lay_out(points).size <= room) granules += step;
    }
    const auto share = ceil_div<std::int64_t>(count_, blocks);
    const std::int64_t rounds = ceil_div(share, std::int64_t{granules} * granule_);
    TileLayout layout = lay_out(round_up(ceil_div(share, rounds), granule_));
    if (layout.size > INT_MAX) {
      throw RunError("one point needs too much GPU memory; lower network.width or network.depth");
    }
    return layout;
  }

 private:
  TileLayout lay_out(std::int64_t points) const {
    TileLayout layout;
    layout.points = static_cast<int>(points);
    const auto claim = [&](std::int64_t size) {
      return static_cast<int>(std::exchange(layout.size, layout.size + round_up(size, pack_)));
    };
    std::set<int> networks;
    for (std::size_t e = 0; e < rows_.size(); ++e) {
      const ir::Evaluation& evaluation = term_.evaluations[e];
      const std::int64_t stride = ((evaluation.layout.components() * points / pack_) | 1) * pack_;
      layout.placements.push_back({claim(rows_[e] * stride), static_cast<int>(stride),
                                   networks.insert(evaluation.network).second});
    }
    layout.registers = claim(std::max(term_.residual.registers, term_.adjoint.registers) * points);
    layout.results = claim(term_.results * points);
    return layout;
  }

  const ir::Term& term_;
  std::int64_t count_;
  int pack_;
  double work_;
  std::vector<int> rows_;  // of each evaluation
  int granule_ = 1;        // a multiple of this many points makes every row whole packs
};

std::vector<TermTiler> tilers_of(const Workload& workload) {
  std::vector<TermTiler> tilers;
  for (std::size_t term = 0; term < workload.counts.size(); ++term) {
    tilers.emplace_back(workload, term);
  }
  return tilers;
}

/// `tile` is called for the terms that have points.
template <class Tile>
Tiling tile_terms(const std::vector<TermTiler>& tilers, Tile tile) {
  Tiling tiling;
  for (const TermTiler& tiler : tilers) {
    const TermTiling& term =
        tiling.terms.emplace_back(tiler.count() > 0 ? tile(tiler) : TermTiling{});
    tiling.tile_size = std::max(tiling.tile_size, static_cast<int>(term.layout.size));
  }
  return tiling;
}

std::int64_t staged_size(const Workload& workload) {
  std::int64_t size = 1;
  for (const ir::Operation& layer : ir::dense_layers(workload.model)) {
    size = std::max(size, std::int64_t{layer.width} * staged_stride(layer.fan_in));
  }
  return round_up(size, kPackBytes / workload.real_bytes);
}

/// The numbers left for a tile when a multiprocessor holds `resident` blocks.
std::int64_t shared_room(const Workload& workload, int resident) {
  const cudaDeviceProp& gpu = workload.gpu;
  const auto bytes = static_cast<std::int64_t>(
      std::min(gpu.sharedMemPerBlockOptin,
               gpu.sharedMemPerMultiprocessor / resident - gpu.reservedSharedMemPerBlock));
  return (bytes - kReductionBytes) / workload.real_bytes - staged_size(workload);
}

}  // namespace

Tiling fused_tiling(const Workload& workload) {
  const std::vector<TermTiler> tilers = tilers_of(workload);
  const auto all_fit = [&](int points, int resident) {
    const std::int64_t room = shared_room(workload, resident);
    return room >= 0 && std::all_of(tilers.begin(), tilers.end(),
                                    [&](const TermTiler& term) { return term.fits(points, room); });
  };
  double work = 0;
  for (const TermTiler& term : tilers) work += term.work();

  const int multiprocessors = workload.gpu.multiProcessorCount;
  const bool in_shared = all_fit(1, 1);
  const bool paired =
      work >= kSmallestPairedWork * kFusedBlocksPerMultiprocessor * multiprocessors &&
      all_fit(kSmallestPairedTile, kFusedBlocksPerMultiprocessor);
  const int resident = paired ? kFusedBlocksPerMultiprocessor : 1;
  // Each term gets one block, and its share of the rest.
  const int spare = std::max(0, multiprocessors * resident - static_cast<int>(tilers.size()));

  Tiling tiling = tile_terms(tilers, [&](const TermTiler& term) {
    const int share = 1 + static_cast<int>(spare * (term.work() / work));
    TileLayout layout =
        in_shared ? term.balanced(share, kLargestFusedTile, shared_room(workload, resident))
                  : term.balanced(share, kScratchTile, INT_MAX);
    const auto tiles = ceil_div<std::int64_t>(term.count(), layout.points);
    const auto blocks = static_cast<int>(std::min<std::int64_t>(share, tiles));
    return TermTiling{std::move(layout), blocks, blocks};
  });
  if (in_shared) tiling.staged_size = static_cast<int>(staged_size(workload));
  return tiling;
}

Tiling layered_tiling(const Workload& workload) {
  const auto room = std::int64_t{workload.gpu.l2CacheSize} * kChunkInL2Caches / workload.real_bytes;
  return tile_terms(tilers_of(workload), [&](const TermTiler& term) {
    TileLayout layout = term.balanced(1, kLargestChunk, room);
    const int blocks = ceil_div(layout.points, kThreads);
    return TermTiling{std::move(layout), blocks, 1};
  });
}

}  // namespace jetpinn::cuda
