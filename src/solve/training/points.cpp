#include "solve/training/points.hpp"

#include <algorithm>

#include "solve/training/stage_bench.hpp"
#include "train/adaptive_sampling.hpp"

namespace jetpinn::solver {

TrainingPoints::TrainingPoints(const problem::Problem& problem, backend::Backend& backend,
                               backend::VectorId parameters)
    : problem_(problem),
      backend_(backend),
      parameters_(parameters),
      seed_(problem.plan().seed),
      adaptive_(problem.plan().adaptive.value_or(false)) {
  backend_.reserve_vectors(parameters + 1);
  for (int term = 0; term < static_cast<int>(problem.model().terms.size()); ++term) {
    if (problem.term_points(term).kept || problem.term_points(term).count == 0) {
      backend_.set_points(term, draw(term, {}));
    } else {
      resampled_terms_.push_back(term);
    }
  }
}

int TrainingPoints::affordable_batches(std::int64_t wanted) const {
  if (adaptive_) return 1;
  constexpr std::size_t kPoolNumbers = 1 << 18;
  std::size_t numbers = 1;
  for (const int term : resampled_terms_) {
    numbers += problem_.term_points(term).count * problem_.model().terms[term].columns;
  }
  return static_cast<int>(std::clamp<std::int64_t>(kPoolNumbers / numbers, 1, wanted));
}

void TrainingPoints::prepare(Pool pool) {
  if (adaptive_ || pool == loaded_ || pool == prepared_) return;
  prepared_points_.clear();
  for (const int term : resampled_terms_) prepared_points_.push_back(draw(term, pool));
  prepared_ = pool;
}

void TrainingPoints::load(Pool pool) {
  if (pool == loaded_) return;
  prepare(pool);
  if (adaptive_) chosen_by_ = backend_.read(parameters_);
  for (std::size_t i = 0; i < resampled_terms_.size(); ++i) {
    const int term = resampled_terms_[i];
    if (adaptive_) chosen_[term] = choose(term, pool.first);
    backend_.set_points(term, adaptive_ ? chosen_[term] : prepared_points_[i]);
  }
  loaded_ = pool;
  prepared_.reset();
  prepared_points_.clear();
}

ir::Points TrainingPoints::loaded(int term) const {
  if (chosen_.contains(term)) return chosen_.at(term);
  return draw(term, {loaded_.value_or(Pool{}).first, 1});
}

void TrainingPoints::visit(const io::Archive& archive) {
  Pool pool = loaded_.value_or(Pool{});
  archive("first_batch", pool.first);
  archive("batches", pool.count);
  archive.require(pool.count > 0 && pool.count <= StageBench::kStepsPerRow);
  if (adaptive_) archive.sized("chosen_by", chosen_by_, problem_.model().parameter_count);
  if (!archive.is_reading()) return;
  if (adaptive_) backend_.write(parameters_, chosen_by_);
  load(pool);
}

ir::Points TrainingPoints::choose(int term, std::int64_t batch) {
  const ir::Points pool = draw(term, {batch, 1}, train::kPoolFactor);
  backend_.set_points(term, pool);
  const std::vector<double> residuals = backend_.residuals(parameters_, term);
  std::vector<double> squares(pool.count);
  for (std::size_t row = 0; row < residuals.size(); ++row) {
    squares[row % pool.count] += residuals[row] * residuals[row];
  }
  return train::select_points(pool, static_cast<int>(problem_.axes().size()), squares,
                              problem_.term_points(term).count, batch)
      .points;
}

ir::Points TrainingPoints::draw(int term, Pool pool, std::size_t factor) const {
  const problem::TermPoints& points = problem_.term_points(term);
  if (points.count == 0) return {};
  if (points.kept) pool = {};
  return problem_.sample(
      term, {seed_, problem::Stream::Training, pool.first, pool.count, factor * points.count});
}

}  // namespace jetpinn::solver
