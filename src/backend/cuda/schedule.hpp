#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "backend/cuda/device.hpp"
#include "backend/cuda/tiling.hpp"

namespace jetpinn::cuda {

/// The terms from `first` up to `end`.
struct TermRange {
  int first;
  int end;
};

/// One way to take a model's points forward and back.
template <class Real>
class PassSchedule {
 public:
  virtual ~PassSchedule() = default;

  /// Tiles terms with these numbers of points, and allocates what `enqueue` will need.
  virtual const Tiling& prepare(std::span<const std::int64_t> counts) = 0;

  /// Only launches, so that it can be captured.
  virtual void enqueue(const Pass<Real>& pass, TermRange terms) const = 0;

  /// Roughly, for a gradient of all terms.
  virtual std::int64_t launches_per_pass() const = 0;
};

/// Both keep references to their arguments.
template <class Real>
std::unique_ptr<PassSchedule<Real>> make_fused_schedule(const Device& device,
                                                        const ir::Model& model);
template <class Real>
std::unique_ptr<PassSchedule<Real>> make_layered_schedule(const Device& device,
                                                          const ir::Model& model);

/// Numbers the blocks, or the gradient rows, of all terms in turn.
struct Numbering {
  std::vector<int> starts = {0};  // term t has those from starts[t] up to starts[t + 1]
  std::vector<int> terms;         // the term of each

  Numbering() = default;

  Numbering(const Tiling& tiling, int TermTiling::*count) {
    for (const TermTiling& term : tiling.terms) {
      terms.insert(terms.end(), term.*count, static_cast<int>(starts.size()) - 1);
      starts.push_back(static_cast<int>(terms.size()));
    }
  }
};

}  // namespace jetpinn::cuda
