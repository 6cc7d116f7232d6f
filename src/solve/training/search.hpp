#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "solve/training/data_fit.hpp"
#include "solve/training/data_noise.hpp"
#include "solve/training/field_probe.hpp"
#include "solve/training/trials.hpp"
#include "solve/training/verdict_schedule.hpp"
#include "solve/training/windows.hpp"

namespace jetpinn::solver {

/// Solves one window, or the whole problem, and acts on each stall: it fades singular corners,
/// lets noisy data count less, starts again, or widens the networks.
class Search {
 public:
  enum class Pause {
    None,
    Done,
    Stalled,    // with no remedy left, or none but the widening that it was denied
    OutOfWork,  // it has spent `budget` multiply-adds in all
  };

  /// It begins with the best of several starts, unless one of the next two calls comes first.
  Search(const problem::Problem& problem, Journal& journal);
  void start_after(const Outcome& previous);
  /// From another run's parameters, which are for this problem's networks.
  void start_from(const std::vector<double>& parameters, const DescentState& earlier);

  /// One piece of the start. False once that is made.
  bool advance_start();
  /// One piece after the start. False while it pauses.
  bool advance(double budget, bool may_widen);

  Pause pause() const { return state_.pause; }
  void end_pause() { state_.pause = Pause::None; }
  /// Ends the pause and forgets the verdicts, for another tolerance.
  void reopen();

  bool has_attempt() const { return attempt_ != nullptr; }

  // After the start.
  double spent() const { return state_.spent + attempt_->multiply_adds(); }
  double score() const { return attempt_->score(); }
  const problem::Problem& problem() const { return attempt_->problem(); }
  Outcome finish();

  /// The best so far, if there is one.
  std::vector<Window> windows() const;
  void visit(const io::Archive& archive);

 private:
  /// A review may lead through the remedies, in this order.
  enum class Task { Start, Review, EndNoiseTest, Fade, Restart, Widen };

  struct State {
    Task task = Task::Start;  // comes after the trials and iterations that are under way
    int iterations_left = 0;
    Pause pause = Pause::None;
    bool is_warm = false;  // it came from another run
    bool is_slow = false;  // at the last review
    std::int64_t reviewed_at = -1;
    std::vector<double> reviewed_parameters;
    std::vector<double> scores;  // at each review of this attempt
    DataFit fit;
    DataNoise noise;
    VerdictSchedule schedule;
    int restarts = 0;
    double spent = 0;  // by earlier attempts

    void visit(const io::Archive& archive);
  };

  void adopt(std::unique_ptr<Attempt> attempt);
  double tolerance() const;
  void then(Task task, int iterations = 0);
  void train_on();
  void stall();
  void act(double budget, bool may_widen);
  void review(double budget);
  bool is_done();
  bool has_slowed();
  bool has_stalled() const;
  bool has_widened_in_vain() const;
  void weigh_data();
  void end_noise_test();
  void forget_data();
  bool fade_corners();
  bool restart();
  bool widen(double budget);
  void end_trials();

  problem::Problem problem_;
  Journal& journal_;
  ir::TrainingPlan plan_;
  State state_;
  std::unique_ptr<Attempt> attempt_;
  std::unique_ptr<Trials> trials_;
  std::optional<Verdict> verdict_;  // if it is final
  std::unique_ptr<FieldProbe> probe_;
  std::vector<double> values_;  // of the probe, at the last review
};

}  // namespace jetpinn::solver
