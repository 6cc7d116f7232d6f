#pragma once

#include <deque>
#include <vector>

#include "backend/cuda/memory.hpp"
#include "backend/cuda/schedule.hpp"
#include "backend/term_views.hpp"
#include "kernels/cuda/vectors.hpp"

namespace jetpinn::cuda {

/// A model's terms and points on the device, and what a pass over them leaves there.
template <class Real>
class Passes {
 public:
  Passes(const Device& device, const ir::Model& model, std::unique_ptr<PassSchedule<Real>> schedule)
      : device_(device), model_(model), schedule_(std::move(schedule)) {
    for (const ir::Term& term : model.terms) {
      const auto evaluations = backend::evaluation_views<Real>(model, term, arrays_);
      plans_.emplace_back().view = backend::term_view<Real>(term, evaluations, arrays_);
      pools_.emplace_back(device, kLowerPoints);
      placements_.emplace_back(device, kLowerNetwork);
    }
  }

  TermRange all_terms() const { return {0, static_cast<int>(plans_.size())}; }
  std::int64_t count(int term) const { return plans_[term].count; }
  std::int64_t launches_per_pass() const { return schedule_->launches_per_pass(); }

  /// A pool of the same shape takes the old one's place, so that graphs stay valid.
  void set_points(int term, const ir::Points& points) {
    TermPlan<Real>& plan = plans_[term];
    const auto count = static_cast<std::int64_t>(points.count);
    if (count != plan.count || points.batches != plan.batches) {
      prepared_ = false;
      plan.count = 0;  // until the upload has found memory
    }
    plan.pool = pools_[term].template upload<Real>(points.values);
    plan.count = count;
    plan.batches = points.batches;
  }

  bool prepared() const { return prepared_; }

  /// Must come between a change in the shape of a pool and the next pass.
  void prepare() {
    std::vector<std::int64_t> counts;
    for (const TermPlan<Real>& plan : plans_) counts.push_back(plan.count);
    const Tiling& tiling = schedule_->prepare(counts);
    blocks_ = Numbering(tiling, &TermTiling::blocks);
    for (int term = 0; term < all_terms().end; ++term) place(term, tiling.terms[term]);
    device_plans_ = plan_buffer_.upload<TermPlan<Real>>(plans_);
    squares_ = square_buffer_.reserve<double>(blocks_.terms.size());

    // No pass writes the parameters of a network that its term does not use.
    const Numbering rows(tiling, &TermTiling::gradient_rows);
    const std::size_t size = rows.terms.size() * model_.parameter_count;
    partial_rows_ = partial_buffer_.reserve<Real>(size);
    fill(device_.stream(), partial_rows_, size, Real(0));
    partials_ = {partial_rows_, model_.parameter_count, row_terms_.upload<int>(rows.terms),
                 term_starts_.upload<int>(rows.starts), static_cast<int>(rows.terms.size())};
    prepared_ = true;
  }

  /// A pass on the first batches that computes nothing until its outputs are set.
  Pass<Real> pass(const Real* parameters) const {
    return {device_plans_, parameters, model_.parameter_count, nullptr, nullptr, nullptr, nullptr};
  }

  Pass<Real> with_losses(Pass<Real> wanted) const {
    wanted.squares = squares_;
    return wanted;
  }

  Pass<Real> with_gradient(Pass<Real> wanted) const {
    wanted.partials = partial_rows_;
    return wanted;
  }

  void enqueue(const Pass<Real>& wanted, TermRange terms) const {
    schedule_->enqueue(wanted, terms);
  }

  /// Launches one of the kernels that sum `partials()`.
  template <class Arguments>
  void enqueue_sum(const Arguments& arguments, int terms = 1) const {
    device_.launch(arguments, dim3(ceil_div<unsigned>(model_.parameter_count, kWarp), terms),
                   kRowSumBytes);
  }

  const Partials<Real>& partials() const { return partials_; }

  /// Waits for the last pass, which must have been `with_losses` over all terms.
  std::vector<double> losses() const {
    const std::vector<double> squares = download(device_, squares_, blocks_.terms.size());
    std::vector<double> means(plans_.size());
    for (std::size_t block = 0; block < squares.size(); ++block) {
      const int term = blocks_.terms[block];
      means[term] += squares[block] / static_cast<double>(plans_[term].count);
    }
    return means;
  }

 private:
  void place(int term, const TermTiling& tiling) {
    TermPlan<Real>& plan = plans_[term];
    if (plan.count == 0) return;
    plan.placements = placements_[term].template upload<Placement>(tiling.layout.placements);
    plan.tile = tiling.layout.points;
    plan.registers = tiling.layout.registers;
    plan.results = tiling.layout.results;
    plan.first_block = blocks_.starts[term];
    plan.blocks = tiling.blocks;
    plan.seed_scale =
        static_cast<Real>(2 * model_.terms[term].weight / static_cast<double>(plan.count));
  }

  const Device& device_;
  const ir::Model& model_;
  std::unique_ptr<PassSchedule<Real>> schedule_;
  FixedArrays arrays_{device_};
  std::vector<TermPlan<Real>> plans_;
  std::deque<UploadBuffer> pools_;
  bool prepared_ = false;

  Numbering blocks_;
  std::deque<UploadBuffer> placements_;
  UploadBuffer plan_buffer_{device_, kLowerNetwork};
  UploadBuffer row_terms_{device_, kLowerNetwork};
  UploadBuffer term_starts_{device_, kLowerNetwork};
  Buffer square_buffer_{device_, kLowerNetwork};
  Buffer partial_buffer_{device_, kLowerNetwork};
  const TermPlan<Real>* device_plans_ = nullptr;
  double* squares_ = nullptr;
  Real* partial_rows_ = nullptr;
  Partials<Real> partials_{};
};

}  // namespace jetpinn::cuda
