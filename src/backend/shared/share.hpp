#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/shared/dealing.hpp"

namespace jetpinn::backend::shared {

/// With the input that rank 0 gives. Results are those of Backend and Jacobian.
enum class Task {
  Open,
  Close,
  Dismiss,
  SetPoints,        // their values
  Residuals,        // the parameters
  AllResiduals,     // likewise
  Losses,           // likewise
  Gradient,         // the parameters and the multipliers; the losses follow the result
  TermGradient,     // the parameters
  Linearize,        // likewise
  FormGram,         // the rows' scales
  Times,            // by parameter
  TransposedTimes,  // by row
};

struct Order {
  Task task = Task::Dismiss;
  std::int64_t share = 0;
  int term = 0;
  std::int64_t batch = 0;
  std::size_t points = 0;  // this and the batches are for SetPoints
  int batches = 0;
};

/// One rank's part of a shared backend.
class Share {
 public:
  using Vector = std::vector<double>;

  /// It uses the local backend's vectors below this one.
  static constexpr VectorId kFirstFreeVector = 2;

  Share(mpi::Link& link, const ir::Model& model, std::unique_ptr<Backend> local);

  /// On every rank alike, but only rank 0 has an input and gets the result. A failure leaves the
  /// ranks in step.
  Vector perform(const Order& order, std::span<const double> input);

  Backend& local() { return *local_; }
  /// After FormGram, that of rank 0 has the Gram matrix of all.
  Jacobian& jacobian() { return *jacobian_; }

 private:
  struct Term {
    std::size_t columns = 0;
    Table residuals;
    double fraction = 0;  // of the points, that are this rank's
    ir::Points pool;      // this rank's; without values if the backend holds its only batch
    std::int64_t loaded_batch = 0;
  };

  void set_points(const Order& order, std::span<const double> values);
  void load(std::int64_t batch);
  Vector pass(const Order& order, const Vector& input);
  Vector weighted(Vector by_term) const;
  Vector linearize(std::span<const double> parameters);
  void form_gram(std::span<const double> row_scales);
  std::vector<Table> residual_tables() const;

  Vector from_first(std::span<const double> input) const noexcept;
  Vector agreed(const std::function<Vector()>& work) const;
  Vector summed(const std::function<Vector()>& work) const;

  mpi::Link& link_;
  std::size_t parameter_count_;
  std::vector<Term> terms_;
  std::unique_ptr<Backend> local_;
  std::unique_ptr<Jacobian> jacobian_;
  std::vector<Table> jacobian_rows_;
};

}  // namespace jetpinn::backend::shared
