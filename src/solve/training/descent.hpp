#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "io/archive.hpp"
#include "problem/problem.hpp"
#include "solve/training/corner_points.hpp"
#include "solve/training/jacobian_size.hpp"
#include "train/balance.hpp"
#include "train/levenberg_marquardt.hpp"

namespace jetpinn::solver {

/// What an iteration of Levenberg-Marquardt hands to the next, also on another network.
struct DescentState {
  std::int64_t batch = 0;  // of the training stream
  double rows_per_parameter = 0.5;
  double damping = 1e-2;
  double data_weight = 1;  // lowered once the data are fitted down to their noise
  CornerFading fading = {};
  Counts counts = Counts::Given;
  /// By term, for that fading. They are costly, so copies of a state share them.
  std::shared_ptr<std::vector<CornerPoints>> corner_points =
      std::make_shared<std::vector<CornerPoints>>();

  void visit(const io::Archive& archive);
};

/// For a new descent, which keeps only the faded corners and the place in the training stream.
DescentState afresh(const DescentState& state);

/// For a look at a solution, rather than a long descent.
DescentState for_inspection(DescentState state);

/// The rows of all data terms; nothing if there is no such term.
std::optional<double> observations(const problem::Problem& problem);
inline bool has_data(const problem::Problem& problem) { return observations(problem).has_value(); }

/// Levenberg-Marquardt on fresh, adaptively chosen and balanced points.
class Descent {
 public:
  /// All that outlasts a `linearize` without a `step`.
  struct Tally {
    train::Balance balance;
    double multiply_adds = 0;
  };

  /// Replaces the backend's points, and uses its vector after `parameters`.
  Descent(const problem::Problem& problem, backend::Backend& backend, backend::VectorId parameters,
          DescentState state);

  /// Draws the next points. Returns each term's loss on the pools that they come from, which the
  /// parameters have not seen unless they are kept.
  std::vector<double> sample();

  /// Draws the next pools, and keeps all their points.
  void sample_widely();

  /// Forms the scaled Jacobian on those points. False if it or a residual is not finite.
  bool linearize();

  /// After `linearize`. False if it finds no lower loss.
  bool step();

  DescentState& state() { return state_; }
  const DescentState& state() const { return state_; }
  train::LevenbergMarquardt& optimizer() { return optimizer_; }
  const std::vector<train::TermRows>& rows() const { return rows_; }
  const ir::Points& points(int term) const { return points_[term]; }
  /// By term: the user's weight, times the mean of its equations' balance.
  std::vector<double> weights() const;
  double multiply_adds() const { return optimizer_.multiply_adds() + multiply_adds_; }

  Tally tally() const { return {balance_, multiply_adds()}; }
  void set_tally(const Tally& tally);

  /// All but the `state`, between iterations. Reading draws the present points again.
  void visit(const io::Archive& archive);

 private:
  /// What the choice of the present points rested on.
  struct Choice {
    std::vector<double> parameters;
    train::Balance balance;
    double data_weight = 1;
  };

  void draw_again();
  std::vector<double> present_losses();
  std::vector<double> draw(bool whole_pools);
  std::size_t pool_size(int term, std::size_t count, bool whole_pool) const;
  double sample_term(int term, std::size_t count, bool whole_pool);

  const problem::Problem& problem_;
  const ir::Model& model_;
  ir::TrainingPlan plan_;
  backend::Backend& backend_;
  backend::VectorId parameters_;
  DescentState state_;
  std::int64_t iterations_ = 0;
  train::LevenbergMarquardt optimizer_;
  train::Balance balance_;
  Choice choice_;
  std::vector<ir::Points> pools_;  // by term; only kept ones last
  std::vector<ir::Points> points_;
  std::vector<train::TermRows> rows_;
  double pass_cost_ = 0;
  double multiply_adds_ = 0;
};

}  // namespace jetpinn::solver
