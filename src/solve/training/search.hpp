#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "solve/training/attempt.hpp"
#include "solve/training/data_fit.hpp"
#include "solve/training/field_probe.hpp"
#include "solve/training/windows.hpp"

namespace jetpinn::solver {

/// Solves one window, or the whole problem, and acts on each stall: it fades singular corners,
/// lets noisy data count less, starts again, or widens the networks.
class Search {
 public:
  /// From the best of several starts.
  Search(const problem::Problem& problem, Journal& journal);
  /// From the parameters of the window before.
  Search(const problem::Problem& problem, const Outcome& previous, Journal& journal);

  enum class Pause {
    Done,
    Stalled,    // with no remedy left, or none but the widening that it was denied
    OutOfWork,  // it has spent `budget` multiply-adds in all
  };
  Pause run(double budget, bool may_widen);

  double spent() const { return spent_ + attempt_->multiply_adds(); }
  double score() const { return attempt_->score(); }
  const problem::Problem& problem() const { return attempt_->problem(); }
  Outcome finish(Pause pause);

 private:
  void adopt(std::unique_ptr<Attempt> attempt);
  double tolerance() const;
  bool is_done();
  bool has_slowed();
  bool has_stalled() const;
  bool fade_corners();
  bool weigh_data(bool is_slow);
  bool test_for_noise();
  bool has_left_the_data() const;
  bool restart();
  bool widen(double budget);

  problem::Problem problem_;
  Journal& journal_;
  ir::TrainingPlan plan_;
  std::unique_ptr<Attempt> attempt_;
  std::optional<FieldProbe> probe_;
  std::vector<double> values_;  // of the probe, at the last review
  std::vector<double> scores_;  // at each review of this attempt
  std::int64_t reviewed_at_ = -1;
  DataFit fit_;
  int restarts_ = 0;
  double relaxed_fit_ = HUGE_VAL;  // the data's residual at the last test for noise
  bool is_noisy_ = false;
  bool is_exact_ = false;              // as far as the present networks can tell
  double spent_ = 0;                   // by earlier attempts
  double next_verdict_at_ = HUGE_VAL;  // a residual
  std::optional<Verdict> verdict_;     // if it is final
};

}  // namespace jetpinn::solver
