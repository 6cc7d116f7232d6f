#include "backend/cuda/memory.hpp"
#include "backend/cuda/schedule.hpp"

namespace jetpinn::cuda {
namespace {

template <class Real>
class FusedSchedule final : public PassSchedule<Real> {
 public:
  FusedSchedule(const Device& device, const ir::Model& model)
      : device_(device),
        model_(model),
        block_terms_(device, kLowerNetwork),
        scratch_(device, kLowerNetwork) {}

  const Tiling& prepare(std::span<const std::int64_t> counts) override {
    tiling_ = fused_tiling({model_, counts, sizeof(Real), device_.properties()});
    blocks_ = Numbering(tiling_, &TermTiling::blocks);
    arguments_ = {};
    arguments_.block_terms = block_terms_.upload<int>(blocks_.terms);
    arguments_.staged_size = tiling_.staged_size;
    arguments_.tile_size = tiling_.tile_size;
    if (tiling_.in_shared()) {
      device_.allow_all_shared_memory(arguments_.kernel());
    } else {
      arguments_.scratch = scratch_.reserve<Real>(blocks_.terms.size() * tiling_.tile_size);
    }
    return tiling_;
  }

  void enqueue(const Pass<Real>& pass, TermRange terms) const override {
    FusedPass<Real> arguments = arguments_;
    arguments.pass = pass;
    arguments.first_block = blocks_.starts[terms.first];
    const int numbers = tiling_.in_shared() ? tiling_.staged_size + tiling_.tile_size : 0;
    device_.launch(arguments, dim3(blocks_.starts[terms.end] - arguments.first_block),
                   kReductionBytes + numbers * static_cast<int>(sizeof(Real)));
  }

  std::int64_t launches_per_pass() const override { return 1; }

 private:
  const Device& device_;
  const ir::Model& model_;
  Tiling tiling_;
  Numbering blocks_;
  UploadBuffer block_terms_;
  Buffer scratch_;
  FusedPass<Real> arguments_{};
};

}  // namespace

template <class Real>
std::unique_ptr<PassSchedule<Real>> make_fused_schedule(const Device& device,
                                                        const ir::Model& model) {
  return std::make_unique<FusedSchedule<Real>>(device, model);
}

template std::unique_ptr<PassSchedule<float>> make_fused_schedule(const Device&, const ir::Model&);
template std::unique_ptr<PassSchedule<double>> make_fused_schedule(const Device&, const ir::Model&);

}  // namespace jetpinn::cuda
