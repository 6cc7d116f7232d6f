#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "backend/cpu/blas.hpp"
#include "backend/cpu/cpu_term.hpp"
#include "backend/cpu/derived_weights.hpp"
#include "backend/cpu/worker_pool.hpp"
#include "backend/cpu/workspace.hpp"

namespace jetpinn::backend {

/// Passes over a model's points, shared among the workers, and what they leave with each.
template <class Real>
class CpuPasses {
 public:
  static constexpr std::size_t kLine = cpu::kAlignment / sizeof(Real);

  struct Job {
    const Real* parameters = nullptr;
    std::optional<int> only_term = {};  // which then goes without its multiplier
    std::int64_t batch = 0;
    bool backward = false;
    double* residuals = nullptr;
    const cpu::JacobianRows* jacobian = nullptr;  // says where the first term's rows go
  };

  CpuPasses(const ir::Model& model, const cpu::Kernels<Real>& kernels, bool layered,
            WorkerPool& pool)
      : kernels_(kernels),
        pool_(pool),
        parameter_count_(model.parameter_count),
        multipliers_(model.terms.size(), 1.0),
        weights_(model) {
    if (layered) serial_blas_.emplace();
    for (const ir::Term& term : model.terms) {
      const auto& added = terms_.emplace_back(model, term, kernels_.lanes, layered);
      workspace_bytes_ =
          std::max(workspace_bytes_, kernels_.workspace_bytes(added.view(), added.tile_vectors()));
    }
  }

  CpuTerm<Real>& term(int index) { return terms_[index]; }
  std::vector<double>& multipliers() { return multipliers_; }

  std::size_t row_count() const {
    std::size_t count = 0;
    for (const CpuTerm<Real>& term : terms_) count += term.rows();
    return count;
  }

  /// Returns the number of workers, each of which holds a part of the result.
  int run(const Job& job) {
    const Real* weights = weights_.from(job.parameters);
    const auto vector_cost = [&](int t) {
      return terms_[t].cost_per_vector() * (job.jacobian ? terms_[t].rows_per_point() : 1);
    };
    const auto cost = [&](int t) {
      return vector_cost(t) * static_cast<double>(terms_[t].vectors());
    };
    const int first_term = job.only_term.value_or(0);
    const int end_term = job.only_term ? first_term + 1 : static_cast<int>(terms_.size());
    double total = 0;
    for (int t = first_term; t < end_term; ++t) total += cost(t);
    const int workers = pool_.workers_for(total / kMultiplyAddsPerWorker);
    hire(workers, job);

    // The terms' vectors of points form one line, which is cut into pieces of equal cost.
    const auto share = [&](int worker) {
      if (workers > 1) fetch(weights);
      double before = 0;
      std::size_t first_row = 0;
      for (int t = first_term; t < end_term; first_row += terms_[t].rows(), before += cost(t++)) {
        const auto cut = [&](int at) {
          const double vectors = (total * at / workers - before) / vector_cost(t);
          return std::min<std::size_t>(std::llround(std::max(vectors, 0.0)), terms_[t].vectors());
        };
        workers_[worker].squares[t] =
            run_piece(job, weights, workers_[worker], {t, first_row, cut(worker), cut(worker + 1)});
      }
      if (job.backward) weights_.fold(parts_[worker]);
    };
    pool_.run(workers, std::cref(share));
    return workers;
  }

  std::vector<double> losses(int workers) const {
    std::vector<double> means(terms_.size());
    for (std::size_t t = 0; t < terms_.size(); ++t) {
      for (int worker = 0; worker < workers; ++worker) means[t] += workers_[worker].squares[t];
      means[t] *= terms_[t].mean_factor();
    }
    return means;
  }

  /// Sums a range of the workers' gradients. All must be collected after each backward job.
  void collect(int workers, std::size_t first, std::size_t end, Real* out) const {
    kernels_.collect(parts_.data(), workers, first, end, out);
  }

 private:
  /// The least work that repays handing it to another thread.
  static constexpr double kMultiplyAddsPerWorker = 1e5;
  /// For each weight, where the Jacobian's rows are summed; they should stay in cache.
  static constexpr std::size_t kScratchBytes = 128;
  static constexpr std::size_t kFetchedBytes = 128 << 10;

  struct Piece {
    int term;
    std::size_t first_row;  // of the whole term, among the job's
    std::size_t first_vector;
    std::size_t end_vector;
  };

  struct Worker {
    Workspace workspace;
    Workspace gradient;             // zero between jobs
    AlignedVector<double> squares;  // by term
    AlignedVector<std::byte> jacobian_scratch;
  };

  /// Other cores have just updated the weights, and a small batch would wait for each line in turn.
  void fetch(const Real* weights) const {
    const std::size_t count = std::min(parameter_count_, kFetchedBytes / sizeof(Real));
    for (std::size_t at = 0; at < count; at += kLine) __builtin_prefetch(weights + at);
  }

  void hire(int workers, const Job& job) {
    while (static_cast<int>(workers_.size()) < workers) {
      workers_.push_back(
          {Workspace(workspace_bytes_), {}, AlignedVector<double>(terms_.size()), {}});
    }
    while (job.backward && static_cast<int>(parts_.size()) < workers) {
      const std::size_t count = weights_.count() + kLine;
      const Workspace& part = workers_[parts_.size()].gradient = Workspace(count * sizeof(Real));
      std::fill_n(parts_.emplace_back(static_cast<Real*>(part.data())), count, Real(0));
    }
    const bool sums_rows =
        job.jacobian != nullptr &&
        std::ranges::any_of(terms_, [](const auto& term) { return !term.unreached(); });
    for (int worker = 0; sums_rows && worker < workers; ++worker) {
      workers_[worker].jacobian_scratch.resize(kScratchBytes * weights_.count());
    }
  }

  double run_piece(const Job& job, const Real* weights, Worker& worker, const Piece& piece) const {
    const CpuTerm<Real>& term = terms_[piece.term];
    const double weight = term.weight() * (job.only_term ? 1 : multipliers_[piece.term]);
    cpu::Pass<Real> pass{
        .term = &term.view(),
        .weights = weights,
        .columns = term.batch(job.batch),
        .points = term.points(),
        .first_vector = piece.first_vector,
        .end_vector = piece.end_vector,
        .tile_vectors = term.tile_vectors(),
        .gemm = serial_blas_ ? blas_gemm<Real>() : nullptr,
        .workspace = worker.workspace.data(),
        .residuals = job.residuals ? job.residuals + piece.first_row : nullptr,
        .gradient = job.backward ? static_cast<Real*>(worker.gradient.data()) : nullptr,
        .seed_scale = static_cast<Real>(2 * weight * term.mean_factor()),
        .jacobian = nullptr};
    if (job.jacobian == nullptr) return kernels_.run(pass);

    cpu::JacobianRows rows = *job.jacobian;
    rows.transposed += piece.first_row;
    rows.squared_norms += piece.first_row;
    rows.weights = weights_.count();
    rows.antisymmetric = weights_.antisymmetric().data();
    rows.antisymmetric_count = static_cast<int>(weights_.antisymmetric().size());
    if (const auto& unreached = term.unreached()) {
      rows.unreached = unreached->data();
      rows.unreached_count = static_cast<int>(unreached->size());
    } else {
      rows.scratch = worker.jacobian_scratch.data();
    }
    const std::size_t bytes = rows.scratch != nullptr ? kScratchBytes : cpu::kJacobianBytes;
    pass.tile_vectors =
        std::min(pass.tile_vectors, static_cast<int>(bytes / sizeof(Real)) / kernels_.lanes);
    pass.seed_scale = 1;
    pass.jacobian = &rows;
    return kernels_.run(pass);
  }

  cpu::Kernels<Real> kernels_;
  WorkerPool& pool_;
  std::size_t parameter_count_;
  std::vector<double> multipliers_;
  DerivedWeights<Real> weights_;
  std::optional<SerialBlas> serial_blas_;  // in the layered schedule
  std::vector<CpuTerm<Real>> terms_;
  std::size_t workspace_bytes_ = 0;
  std::vector<Worker> workers_;
  std::vector<Real*> parts_;  // the workers' gradients
};

}  // namespace jetpinn::backend
