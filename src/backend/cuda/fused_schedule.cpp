#include "backend/cuda/memory.hpp"
#include "backend/cuda/schedule.hpp"

namespace jetpinn::cuda {
namespace {

template <class Real>
class FusedSchedule final : public PassSchedule<Real> {
 public:
  FusedSchedule(const Device& device, const ModelFacts& facts) : device_(device), facts_(facts) {
    arguments_.matrices = matrices_.upload<WeightMatrix>(facts.matrices);
    arguments_.matrix_count = static_cast<int>(facts.matrices.size());
  }

  const Tiling& prepare(std::span<const std::int64_t> counts) override {
    tiling_ = fused_tiling({facts_, counts, sizeof(Real), device_.properties()});
    blocks_ = Numbering(tiling_, &TermTiling::blocks);
    arguments_.fusion = tiling_.fusion;
    arguments_.shared = tiling_.shared;
    arguments_.block_terms = block_terms_.upload<int>(blocks_.terms);
    arguments_.tile_size = tiling_.tile_size;
    if (tiling_.shared.tile == 0) {
      arguments_.scratch = scratch_.reserve<Real>(blocks_.terms.size() * tiling_.tile_size);
    }
    device_.allow_all_shared_memory(arguments_.kernel());
    return tiling_;
  }

  void enqueue(const Pass<Real>& pass, Range terms) const override {
    FusedPass<Real> arguments = arguments_;
    arguments.pass = pass;
    arguments.first_block = blocks_.starts[terms.first];
    const int numbers = tiling_.shared.weights + tiling_.shared.gradient + tiling_.shared.tile;
    device_.launch(arguments, dim3(blocks_.starts[terms.end] - arguments.first_block),
                   kReductionBytes + numbers * static_cast<int>(sizeof(Real)));
  }

  std::int64_t launches_per_pass() const override { return 1; }

 private:
  const Device& device_;
  const ModelFacts& facts_;
  FusedTiling tiling_;
  Numbering blocks_;
  UploadBuffer matrices_{device_, kLowerNetwork};
  UploadBuffer block_terms_{device_, kLowerNetwork};
  Buffer scratch_{device_, kLowerNetwork};
  FusedPass<Real> arguments_{};
};

}  // namespace

template <class Real>
std::unique_ptr<PassSchedule<Real>> make_fused_schedule(const Device& device,
                                                        const ModelFacts& facts) {
  return std::make_unique<FusedSchedule<Real>>(device, facts);
}

template std::unique_ptr<PassSchedule<float>> make_fused_schedule(const Device&, const ModelFacts&);
template std::unique_ptr<PassSchedule<double>> make_fused_schedule(const Device&,
                                                                   const ModelFacts&);

}  // namespace jetpinn::cuda
