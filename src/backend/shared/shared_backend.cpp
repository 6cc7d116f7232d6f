#include "backend/shared/shared_backend.hpp"

#include <algorithm>
#include <stdexcept>

#include "backend/gradient_statistics.hpp"
#include "backend/shared/crew.hpp"
#include "mpi/together.hpp"

namespace jetpinn::backend {
namespace {

using shared::Crew;
using shared::Share;
using shared::Task;
using Vector = Share::Vector;

double to_single(double value) { return static_cast<float>(value); }

/// The rows stay on the ranks that computed them. Rank 0 alone factors the sum of their JᵀJ.
class SharedJacobian final : public Jacobian {
 public:
  SharedJacobian(Backend& backend, Crew& crew, std::int64_t share)
      : backend_(backend), crew_(crew), share_(share) {}

  Vector evaluate(VectorId parameters) override {
    return crew_.order({Task::Linearize, share_}, backend_.read(parameters));
  }

  bool forms_gram_of_rows() const override { return false; }
  void form_gram(std::span<const double> row_scales, Gram gram) override {
    if (gram == Gram::OfRows) throw std::logic_error("no rank has all rows of the Jacobian");
    crew_.order({Task::FormGram, share_}, row_scales);
  }

  Vector times(std::span<const double> by_parameter) override {
    return crew_.order({Task::Times, share_}, by_parameter);
  }
  Vector transposed_times(std::span<const double> by_row) override {
    return crew_.order({Task::TransposedTimes, share_}, by_row);
  }

  Vector read_gram() override { return local().read_gram(); }
  void write_gram(std::span<const double> triangle) override { local().write_gram(triangle); }
  bool factor(double damping) override { return local().factor(damping); }
  Vector solve(std::span<const double> right) override { return local().solve(right); }

 private:
  Jacobian& local() { return crew_.share(share_).jacobian(); }

  Backend& backend_;
  Crew& crew_;
  std::int64_t share_;
};

/// The vectors are in rank 0's own backend, and every pass sends the parameters to the others.
class SharedBackend final : public Backend {
 public:
  SharedBackend(Crew& crew, const ir::Model& model, ir::Precision precision)
      : precision_(precision),
        multipliers_(model.terms.size(), 1),
        statistics_(ir::weight_tensors(model)),
        crew_(crew),
        share_(crew.open(model, precision)),
        local_(crew.share(share_).local()) {}

  ~SharedBackend() override { crew_.close(share_); }

  void set_points(int term, const ir::Points& points) override {
    crew_.order({Task::SetPoints, share_, term, 0, points.count, points.batches}, points.values);
  }

  void set_multipliers(std::span<const double> multipliers) override {
    multipliers_.assign(multipliers.begin(), multipliers.end());
  }
  Vector multipliers() override { return multipliers_; }

  void reserve_vectors(int count) override { local_.reserve_vectors(local_id(count)); }
  void write(VectorId vector, std::span<const double> values) override {
    local_.write(local_id(vector), values);
  }
  Vector read(VectorId vector) override { return local_.read(local_id(vector)); }
  Vector dots(std::span<const VectorId> left, std::span<const VectorId> right) override {
    return local_.dots(local_ids(left), local_ids(right));
  }
  void combine(VectorId out, std::span<const VectorId> vectors,
               std::span<const double> factors) override {
    local_.combine(local_id(out), local_ids(vectors), factors);
  }

  Vector residuals(VectorId parameters, int term) override {
    return crew_.order({Task::Residuals, share_, term}, read(parameters));
  }
  Vector all_residuals(VectorId parameters, int /*terms*/) override {
    return crew_.order({Task::AllResiduals, share_}, read(parameters));
  }
  Vector losses(VectorId parameters) override {
    return crew_.order({Task::Losses, share_}, read(parameters));
  }

  Vector gradient(VectorId parameters, VectorId out) override {
    const Vector result = gradient_and_losses(read(parameters), 0);
    const auto losses = result.end() - std::ssize(multipliers_);
    write(out, {result.begin(), losses});
    return {losses, result.end()};
  }

  void term_gradient(VectorId parameters, int term, VectorId out) override {
    write(out, crew_.order({Task::TermGradient, share_, term}, read(parameters)));
  }

  void adam(const AdamSteps& steps) override {
    Vector parameters = read(steps.parameters);
    Vector mean = read(steps.mean);
    Vector mean_square = read(steps.mean_square);
    for (std::int64_t step = steps.first; step < steps.first + steps.count; ++step) {
      const std::int64_t batch = step / steps.steps_per_batch;
      const Vector slopes = math::anneals_at(steps.annealing, step)
                                ? anneal(parameters, batch, steps.annealing)
                                : gradient_and_losses(parameters, batch);
      const math::AdamFactors factors = math::adam_factors(steps.learning_rate, step);
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        math::adam_update(factors, slopes[i], mean[i], mean_square[i], parameters[i]);
      }
      if (precision_ != ir::Precision::F32) continue;
      // As the vectors will hold them, so that it makes no difference where a call ends.
      for (Vector* state : {&parameters, &mean, &mean_square}) {
        std::ranges::transform(*state, state->begin(), to_single);
      }
    }
    write(steps.parameters, parameters);
    write(steps.mean, mean);
    write(steps.mean_square, mean_square);
  }

  std::unique_ptr<Jacobian> make_jacobian() override {
    return std::make_unique<SharedJacobian>(*this, crew_, share_);
  }

 private:
  static VectorId local_id(VectorId vector) { return vector + Share::kFirstFreeVector; }
  static std::vector<VectorId> local_ids(std::span<const VectorId> vectors) {
    std::vector<VectorId> ids(vectors.size());
    std::ranges::transform(vectors, ids.begin(), local_id);
    return ids;
  }

  Vector gradient_and_losses(Vector parameters, std::int64_t batch) {
    parameters.insert(parameters.end(), multipliers_.begin(), multipliers_.end());
    return crew_.order({Task::Gradient, share_, 0, batch}, parameters);
  }

  /// Updates the multipliers, and returns the gradient under the new ones.
  Vector anneal(const Vector& parameters, std::int64_t batch, const math::AnnealingRule& rule) {
    Vector total(parameters.size());
    double largest = 0;
    for (int term = 0; term < std::ssize(multipliers_); ++term) {
      const Vector own = crew_.order({Task::TermGradient, share_, term, batch}, parameters);
      double& multiplier = multipliers_[term];
      if (term == 0) {
        largest = statistics_.largest(own.data());
      } else {
        multiplier =
            math::anneal(rule, multiplier, largest, statistics_.statistic(rule, own.data()));
      }
      for (std::size_t i = 0; i < total.size(); ++i) total[i] += multiplier * own[i];
    }
    return total;
  }

  ir::Precision precision_;
  Vector multipliers_;
  GradientStatistics<double> statistics_;
  Crew& crew_;
  std::int64_t share_;
  Backend& local_;
};

}  // namespace

void lead_or_serve(mpi::Link& link, const MakeBackend& make_local,
                   const std::function<void(const MakeBackend& make_shared)>& lead) {
  mpi::together(link, [&] {
    Crew crew(link, make_local);
    if (link.rank() != 0) return crew.serve();
    lead([&](const ir::Model& model, ir::Precision precision) {
      return std::make_unique<SharedBackend>(crew, model, precision);
    });
  });
}

}  // namespace jetpinn::backend
