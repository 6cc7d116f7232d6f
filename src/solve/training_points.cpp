#include "solve/training_points.hpp"

#include <algorithm>

namespace jetpinn::solver {

TrainingPoints::TrainingPoints(const problem::Problem& problem, backend::Backend& backend)
    : problem_(problem), backend_(backend), seed_(problem.plan().seed) {
  for (int term = 0; term < static_cast<int>(problem.model().terms.size()); ++term) {
    if (problem.term_points(term).kept) {
      backend_.set_points(term, draw(term, {}));
    } else {
      resampled_terms_.push_back(term);
    }
  }
}

int TrainingPoints::affordable_batches(std::int64_t wanted) const {
  constexpr std::size_t kPoolNumbers = 1 << 18;
  std::size_t numbers = 1;
  for (const int term : resampled_terms_) {
    numbers += problem_.term_points(term).count * problem_.model().terms[term].columns;
  }
  return static_cast<int>(std::clamp<std::int64_t>(kPoolNumbers / numbers, 1, wanted));
}

void TrainingPoints::prepare(Pool pool) {
  if (pool == loaded_ || pool == prepared_) return;
  prepared_points_.clear();
  for (const int term : resampled_terms_) prepared_points_.push_back(draw(term, pool));
  prepared_ = pool;
}

void TrainingPoints::load(Pool pool) {
  if (pool == loaded_) return;
  prepare(pool);
  for (std::size_t i = 0; i < resampled_terms_.size(); ++i) {
    backend_.set_points(resampled_terms_[i], prepared_points_[i]);
  }
  loaded_ = pool;
  prepared_.reset();
  prepared_points_.clear();
}

ir::Points TrainingPoints::loaded(int term) const {
  return draw(term, {loaded_.value_or(Pool{}).first, 1});
}

ir::Points TrainingPoints::draw(int term, Pool pool) const {
  const problem::TermPoints& points = problem_.term_points(term);
  if (points.kept) pool = {};
  return problem_.sample(term,
                         {seed_, problem::Stream::Training, pool.first, pool.count, points.count});
}

}  // namespace jetpinn::solver
