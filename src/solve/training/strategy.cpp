#include "solve/training/strategy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "solve/training/jacobian_size.hpp"
#include "solve/training/march.hpp"

namespace jetpinn::solver {
namespace {

/// Windows that end early are worth more than a whole solution only if that is lost.
bool beat_the_whole(const std::vector<Outcome>& windows, const problem::Problem& whole,
                    double whole_score, double lost) {
  if (windows.empty()) return false;
  if (whole_score > lost) return true;
  constexpr double kMargin = 3;  // for the same residual, a window's error is smaller
  const auto is_as_good = [&](const Outcome& each) {
    return worst_residual(each.window.problem, each.verdict.losses) <= kMargin * whole_score;
  };
  return !ends_before(windows.back().window.problem, whole) &&
         std::ranges::all_of(windows, is_as_good);
}

/// Solves all of the time at once, and tries windows if the problem allows them and that stalls.
class WholeFirst final : public Run {
 public:
  WholeFirst(const problem::Problem& problem, std::span<const Window> starts, Journal& journal)
      : problem_(problem),
        plan_(problem.plan()),
        starts_(starts),
        journal_(journal),
        search_(problem, journal) {
    const bool may_split = plan_.windows == 0 && !problem.why_no_windows() && !has_data(problem);
    if (may_split) state_.phase = Phase::Probe;
  }

  bool advance() override {
    if (!starts_.empty() && search_.windows().empty()) {
      search_.start_from(starts_.front().parameters, {});
      return true;
    }
    if (search_.advance_start()) return true;
    if (state_.phase == Phase::Probe) return probe();
    if (march_) return march_->advance() || fall_back();
    return search_.advance(work_allowed(plan_).in_all - state_.spent_in_windows, true);
  }

  std::vector<Outcome> finish() override {
    return march_ ? march_->finish() : std::vector{search_.finish()};
  }

  std::vector<Window> windows() override {
    return march_ && !march_->outcomes().empty() ? march_->windows() : search_.windows();
  }

  void visit(const io::Archive& archive) override {
    state_.visit(archive);
    archive("whole", search_);
    if (state_.phase != Phase::Windows) return;
    archive.require(search_.has_attempt());
    if (!march_) make_march();
    archive("windows", *march_);
  }

  bool reopen(const Budget& earlier) override {
    search_.reopen();
    return !march_ || march_->reopen(earlier);
  }

 private:
  enum class Phase { Probe, Windows, Whole };

  struct State {
    Phase phase = Phase::Whole;
    double unit = 0;  // an untrained network's residual; 0 until it is measured
    bool has_waves = false;
    double spent_in_windows = 0;

    void visit(const io::Archive& archive) {
      archive.choice("phase", phase, {"probe", "windows", "whole"});
      archive("unit", unit);
      archive("has_waves", has_waves);
      archive("spent_in_windows", spent_in_windows);
    }
  };

  /// The residual that wider networks will not make up for.
  double hard() const {
    constexpr double kHard = 2e-4;
    // Waves gain most from windows: they get fewer periods, and less time to drift out of phase.
    constexpr double kHardForWaves = 2e-6;
    return (state_.has_waves ? kHardForWaves : kHard) * state_.unit;
  }

  /// The residual above which a window is not worth building on.
  double lost() const {
    constexpr double kLost = 1e-3;
    return std::max(kLost * state_.unit, 2 * plan_.tolerance.value_or(0));
  }

  /// Trains the first networks until they stall.
  bool probe() {
    if (state_.unit == 0) {
      state_.unit = Judge(problem_, journal_).untrained_residual();
      state_.has_waves =
          search_.problem().architectures().front().activation == math::Activation::Sin;
    }
    if (search_.advance(work_allowed(plan_).in_all, false)) return true;
    if (search_.pause() != Search::Pause::Stalled) return false;
    search_.end_pause();
    state_.phase = search_.score() > hard() ? Phase::Windows : Phase::Whole;
    if (state_.phase == Phase::Whole) return true;
    journal_.decide(
        fmt::format("progress has slowed at a residual of {:.1e}, so time is split into windows",
                    search_.score()));
    make_march();
    return true;
  }

  void make_march() {
    march_ =
        std::make_unique<March>(problem_, std::span<const Window>(),
                                work_allowed(plan_).in_all - search_.spent(), lost(), journal_);
  }

  /// After the windows. False if they stand.
  bool fall_back() {
    if (beat_the_whole(march_->outcomes(), problem_, search_.score(), lost())) return false;
    journal_.decide("windows do no better, so the whole time is solved at once");
    state_.phase = Phase::Whole;
    state_.spent_in_windows = march_->spent();
    march_.reset();
    journal_.allot(1);
    return true;
  }

  problem::Problem problem_;
  ir::TrainingPlan plan_;
  std::span<const Window> starts_;
  Journal& journal_;
  State state_;
  Search search_;
  std::unique_ptr<March> march_;  // in its phase
};

}  // namespace

std::unique_ptr<Run> make_strategy(const problem::Problem& problem, std::span<const Window> starts,
                                   Journal& journal) {
  if (!is_split(problem, starts)) return std::make_unique<WholeFirst>(problem, starts, journal);
  return std::make_unique<March>(problem, starts, work_allowed(problem.plan()).in_all, std::nullopt,
                                 journal);
}

}  // namespace jetpinn::solver
