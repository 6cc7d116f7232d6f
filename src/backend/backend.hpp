#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "backend/jacobian.hpp"
#include "ir/model.hpp"
#include "ir/training_plan.hpp"

namespace jetpinn::backend {

enum class Schedule {
  Automatic,
  Fused,    // a tile of points goes forward and back in one kernel
  Layered,  // a chunk of points goes through one BLAS product for each layer
};

/// Consecutive Adam steps. Step s trains on batch (s / steps_per_batch) % batches of each term's
/// pool. If it anneals, it does so on its own per-term gradients, before it sums them.
struct AdamSteps {
  VectorId parameters = 0;
  VectorId mean = 0;
  VectorId mean_square = 0;
  std::int64_t first = 0;  // steps taken so far
  int count = 0;
  std::int64_t steps_per_batch = 1;
  math::LearningRate learning_rate;
  math::AnnealingRule annealing;
};

/// Evaluates and differentiates one model's loss (see ir/model.hpp), and has the few vector
/// operations that let each optimiser be written once. The same calls give the same bits.
/// Everything but `adam` uses the first batch of each pool. Failures throw RunError.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Replaces a term's points, in any number. A term without points has loss 0 and no gradient.
  virtual void set_points(int term, const ir::Points& points) = 0;

  /// One for each term; they start at 1.
  virtual void set_multipliers(std::span<const double> multipliers) = 0;
  virtual std::vector<double> multipliers() = 0;

  /// Makes the vectors 0..count-1 exist. Old ones keep their contents; new ones are zero.
  virtual void reserve_vectors(int count) = 0;
  virtual void write(VectorId vector, std::span<const double> values) = 0;
  virtual std::vector<double> read(VectorId vector) = 0;

  /// All inner products, summed in double, as [left][right].
  virtual std::vector<double> dots(std::span<const VectorId> left,
                                   std::span<const VectorId> right) = 0;

  /// out = Σ factors[i] · vectors[i], summed in double; zero for no vectors. `out` may be among
  /// them.
  virtual void combine(VectorId out, std::span<const VectorId> vectors,
                       std::span<const double> factors) = 0;

  /// One term's residuals, as [equation][stage][point].
  virtual std::vector<double> residuals(VectorId parameters, int term) = 0;

  /// Those of the model's `terms` terms, one after another. A GPU gives them in one pass.
  virtual std::vector<double> all_residuals(VectorId parameters, int terms) {
    std::vector<double> all;
    for (int term = 0; term < terms; ++term) {
      const std::vector<double> part = residuals(parameters, term);
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }

  /// Each term's mean summed squared residual, without its weight or multiplier.
  virtual std::vector<double> losses(VectorId parameters) = 0;

  /// Writes the gradient of the whole loss to `out`, and returns what `losses` would.
  virtual std::vector<double> gradient(VectorId parameters, VectorId out) = 0;

  /// Writes one term's gradient to `out`, with its weight but without its multiplier.
  virtual void term_gradient(VectorId parameters, int term, VectorId out) = 0;

  /// May return before the steps are done; later calls see their results.
  virtual void adam(const AdamSteps& steps) = 0;

  /// One at a time, which must not outlive the backend.
  virtual std::unique_ptr<Jacobian> make_jacobian() = 0;
};

using MakeBackend = std::function<std::unique_ptr<Backend>(const ir::Model&, ir::Precision)>;

}  // namespace jetpinn::backend
