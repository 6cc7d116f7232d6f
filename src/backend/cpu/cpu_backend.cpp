#include "backend/cpu/cpu_backend.hpp"

#include <algorithm>

#include "backend/cpu/cpu_jacobian.hpp"
#include "backend/cpu/cpu_passes.hpp"
#include "backend/gradient_statistics.hpp"

namespace jetpinn::backend {
namespace {

/// The least work that repays handing it to another thread.
constexpr double kVectorEntriesPerWorker = 2e4;

/// Up to this width the fused kernels' own products match or beat BLAS, which must pack its
/// operands.
constexpr int kWidestFused = 512;

template <class Real>
class CpuBackend final : public Backend {
  using Job = typename CpuPasses<Real>::Job;

 public:
  CpuBackend(const ir::Model& model, const CpuOptions& options)
      : kernels_(kernels_for<Real>(options.instruction_set)),
        pool_(options.threads),
        parameter_count_(model.parameter_count),
        lines_((parameter_count_ + kLine - 1) / kLine),
        statistics_(ir::weight_tensors(model)),
        passes_(model, kernels_, is_layered(model, options.schedule), pool_) {}

  void set_points(int term, const ir::Points& points) override {
    passes_.term(term).set_points(points);
  }

  void set_multipliers(std::span<const double> multipliers) override {
    passes_.multipliers().assign(multipliers.begin(), multipliers.end());
  }
  std::vector<double> multipliers() override { return passes_.multipliers(); }

  void reserve_vectors(int count) override {
    while (static_cast<int>(vectors_.size()) < count) vectors_.emplace_back(lines_ * kLine);
  }
  void write(VectorId vector, std::span<const double> values) override {
    std::copy(values.begin(), values.end(), data(vector));
  }
  std::vector<double> read(VectorId vector) override {
    return {data(vector), data(vector) + parameter_count_};
  }

  std::vector<double> dots(std::span<const VectorId> left,
                           std::span<const VectorId> right) override {
    std::vector<double> products(left.size() * right.size());
    const int workers = workers_for_vectors(products.size());
    pool_.run(workers, [&](int worker) {
      const std::size_t end = left.size() * (worker + 1) / workers;
      for (std::size_t i = left.size() * worker / workers; i < end; ++i) {
        for (std::size_t j = 0; j < right.size(); ++j) {
          products[i * right.size() + j] =
              kernels_.dot(data(left[i]), data(right[j]), lines_ * kLine);
        }
      }
    });
    return products;
  }

  void combine(VectorId out, std::span<const VectorId> vectors,
               std::span<const double> factors) override {
    std::vector<const Real*> inputs;
    for (const VectorId vector : vectors) inputs.push_back(data(vector));
    const int count = static_cast<int>(inputs.size());
    for_each_slice(workers_for_vectors(count), [&](std::size_t first, std::size_t end) {
      kernels_.combine(inputs.data(), factors.data(), count, first, end, data(out));
    });
  }

  std::vector<double> residuals(VectorId parameters, int term) override {
    std::vector<double> values(passes_.term(term).rows());
    passes_.run({.parameters = data(parameters), .only_term = term, .residuals = values.data()});
    return values;
  }

  std::vector<double> all_residuals(VectorId parameters, int /*terms*/) override {
    std::vector<double> values(passes_.row_count());
    passes_.run({.parameters = data(parameters), .residuals = values.data()});
    return values;
  }

  std::vector<double> losses(VectorId parameters) override {
    return passes_.losses(passes_.run({.parameters = data(parameters)}));
  }

  std::vector<double> gradient(VectorId parameters, VectorId out) override {
    return passes_.losses(gradient_into({.parameters = data(parameters)}, data(out)));
  }

  void term_gradient(VectorId parameters, int term, VectorId out) override {
    gradient_into({.parameters = data(parameters), .only_term = term}, data(out));
  }

  void adam(const AdamSteps& steps) override {
    total_gradient_.resize(lines_ * kLine);
    for (std::int64_t step = steps.first; step < steps.first + steps.count; ++step) {
      const Job job{.parameters = data(steps.parameters),
                    .batch = step / steps.steps_per_batch,
                    .backward = true};
      const bool anneals = math::anneals_at(steps.annealing, step);
      const int workers = anneals ? anneal(job, steps.annealing) : passes_.run(job);
      const math::AdamFactors factors = math::adam_factors(steps.learning_rate, step);
      for_each_slice(workers, [&](std::size_t first, std::size_t end) {
        if (!anneals) passes_.collect(workers, first, end, total_gradient_.data());
        kernels_.adam(factors, first, end, total_gradient_.data(), data(steps.mean),
                      data(steps.mean_square), data(steps.parameters));
      });
    }
  }

  std::unique_ptr<Jacobian> make_jacobian() override {
    const auto rows = [this] { return passes_.row_count(); };
    const auto fill = [this](VectorId parameters, const cpu::JacobianRows& out) {
      passes_.run({.parameters = data(parameters), .jacobian = &out});
    };
    return make_cpu_jacobian({static_cast<int>(parameter_count_), rows, fill}, pool_);
  }

 private:
  static constexpr std::size_t kLine = CpuPasses<Real>::kLine;

  Real* data(VectorId vector) { return vectors_[vector].data(); }

  int workers_for_vectors(std::size_t count) const {
    return pool_.workers_for(static_cast<double>(count * parameter_count_) /
                             kVectorEntriesPerWorker);
  }

  template <class Visit>
  void for_each_slice(int workers, Visit visit) {
    const auto job = [&](int worker) {
      visit(lines_ * worker / workers * kLine, lines_ * (worker + 1) / workers * kLine);
    };
    pool_.run(workers, std::cref(job));
  }

  int gradient_into(Job job, Real* out) {
    job.backward = true;
    const int workers = passes_.run(job);
    for_each_slice(workers, [&](std::size_t first, std::size_t end) {
      passes_.collect(workers, first, end, out);
    });
    return workers;
  }

  /// Updates the multipliers, and leaves the gradient under the new ones in `total_gradient_`.
  int anneal(Job job, const math::AnnealingRule& rule) {
    std::vector<double>& multipliers = passes_.multipliers();
    term_gradient_.resize(lines_ * kLine);
    job.only_term = 0;
    const int workers = gradient_into(job, total_gradient_.data());
    const double largest = statistics_.largest(total_gradient_.data());
    const Real* const addends[] = {total_gradient_.data(), term_gradient_.data()};
    for (int t = 1; t < std::ssize(multipliers); ++t) {
      job.only_term = t;
      gradient_into(job, term_gradient_.data());
      multipliers[t] = math::anneal(rule, multipliers[t], largest,
                                    statistics_.statistic(rule, term_gradient_.data()));
      const double factors[] = {t == 1 ? multipliers[0] : 1, multipliers[t]};
      kernels_.combine(addends, factors, 2, 0, lines_ * kLine, total_gradient_.data());
    }
    return workers;
  }

  cpu::Kernels<Real> kernels_;
  WorkerPool pool_;
  std::size_t parameter_count_;
  std::size_t lines_;  // vectors are padded with zeros to whole cache lines
  GradientStatistics<Real> statistics_;
  CpuPasses<Real> passes_;
  std::vector<AlignedVector<Real>> vectors_;
  AlignedVector<Real> total_gradient_;
  AlignedVector<Real> term_gradient_;
};

}  // namespace

bool is_layered(const ir::Model& model, Schedule schedule) {
  if (schedule != Schedule::Automatic) return schedule == Schedule::Layered;
  return std::ranges::any_of(ir::dense_layers(model),
                             [](const ir::Operation& layer) { return layer.width > kWidestFused; });
}

std::unique_ptr<Backend> make_cpu_backend(const ir::Model& model, ir::Precision precision,
                                          const CpuOptions& options) {
  if (precision == ir::Precision::F32) return std::make_unique<CpuBackend<float>>(model, options);
  return std::make_unique<CpuBackend<double>>(model, options);
}

}  // namespace jetpinn::backend
