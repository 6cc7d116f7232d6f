#include "backend/cpu/cpu_jacobian.hpp"

#include <cblas.h>
#include <f77blas.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "backend/cpu/blas.hpp"
#include "jetpinn/error.hpp"

namespace jetpinn::backend {
namespace {

/// A row-major matrix, or its transpose.
struct View {
  double* entries = nullptr;
  int stride = 0;
  bool transposed = false;

  double* at(std::ptrdiff_t row, std::ptrdiff_t column = 0) const {
    return entries + (transposed ? column * stride + row : row * stride + column);
  }
  View from(int row, int column) const { return {at(row, column), stride, transposed}; }
};

/// Grows in leaps and is never cleared, since the sizes change at every iteration.
class Storage {
 public:
  View shape(std::size_t rows, std::size_t columns) {
    const std::size_t stride = (columns + 7) / 16 * 16 + 8;  // an odd number of cache lines
    if (stride > INT_MAX) throw RunError("the Jacobian has over 2^31 rows; use fewer points");
    if (rows * stride > capacity_) {
      entries_.reset();
      capacity_ = 0;
      entries_ = std::make_unique_for_overwrite<double[]>(rows * stride * 3 / 2);
      capacity_ = rows * stride * 3 / 2;
    }
    return {entries_.get(), static_cast<int>(stride)};
  }

 private:
  std::unique_ptr<double[]> entries_;
  std::size_t capacity_ = 0;
};

class CpuJacobian final : public Jacobian {
 public:
  CpuJacobian(RowSource source, WorkerPool& pool)
      : source_(std::move(source)), pool_(pool), columns_(source_.parameters) {}

  std::vector<double> evaluate(VectorId parameters) override {
    std::vector<double> norms(source_.count());
    transposed_ = jacobian_storage_.shape(columns_, norms.size());
    rows_ = static_cast<int>(norms.size());
    source_.fill(parameters, {transposed_.entries, static_cast<std::size_t>(transposed_.stride),
                              norms.data(), columns_, 0, nullptr, 0, nullptr});
    return norms;
  }

  void form_gram(std::span<const double> row_scales, Gram gram) override {
    split(columns_, rows_ * kStreamingCost, [&](int first, int end) {
      for (int parameter = first; parameter < end; ++parameter) {
        double* entries = transposed_.at(parameter);
        for (int row = 0; row < rows_; ++row) entries[row] *= row_scales[row];
      }
    });
    const bool of_rows = gram == Gram::OfRows;
    size_ = of_rows ? rows_ : columns_;
    gram_ = gram_storage_.shape(size_, size_);
    factor_ = factor_storage_.shape(size_, size_);
    update_lower({transposed_.entries, transposed_.stride, of_rows}, size_,
                 of_rows ? columns_ : rows_, 1, 0, gram_);
  }

  std::vector<double> read_gram() override {
    std::vector<double> triangle;
    triangle.reserve(static_cast<std::size_t>(size_) * (size_ + 1) / 2);
    for (int row = 0; row < size_; ++row) {
      triangle.insert(triangle.end(), gram_.at(row), gram_.at(row, row + 1));
    }
    return triangle;
  }

  void write_gram(std::span<const double> triangle) override {
    const double* next = triangle.data();
    for (int row = 0; row < size_; next += ++row) std::copy_n(next, row + 1, gram_.at(row));
  }

  std::vector<double> times(std::span<const double> by_parameter) override {
    std::vector<double> product(rows_);
    split(rows_, columns_ * kStreamingCost, [&](int first, int end) {
      cblas_dgemv(CblasRowMajor, CblasTrans, columns_, end - first, 1, transposed_.at(0, first),
                  transposed_.stride, by_parameter.data(), 1, 0, product.data() + first, 1);
    });
    return product;
  }

  std::vector<double> transposed_times(std::span<const double> by_row) override {
    std::vector<double> product(columns_);
    split(columns_, rows_ * kStreamingCost, [&](int first, int end) {
      cblas_dgemv(CblasRowMajor, CblasNoTrans, end - first, rows_, 1, transposed_.at(first),
                  transposed_.stride, by_row.data(), 1, 0, product.data() + first, 1);
    });
    return product;
  }

  bool factor(double damping) override {
    split(size_, size_ * kStreamingCost, [&](int first, int end) {
      for (int row = first; row < end; ++row) {
        std::copy_n(gram_.at(row), row + 1, factor_.at(row));
        *factor_.at(row, row) += damping;
      }
    });
    const int block = pool_.most_workers() == 1 ? size_ : kCholeskyBlock;
    for (int first = 0; first < size_; first += block) {
      if (!eliminate(factor_.from(first, first), std::min(block, size_ - first), size_ - first)) {
        return false;
      }
    }
    return true;
  }

  std::vector<double> solve(std::span<const double> right) override {
    std::vector<double> x(right.begin(), right.end());
    const BlasTurn turn;
    for (const CBLAS_TRANSPOSE side : {CblasNoTrans, CblasTrans}) {
      cblas_dtrsv(CblasRowMajor, CblasLower, side, CblasNonUnit, size_, factor_.entries,
                  factor_.stride, x.data(), 1);
    }
    return x;
  }

 private:
  static constexpr double kStreamingCost = 8;  // of an entry from memory, in multiply-adds
  static constexpr double kMultiplyAddsPerWorker = 2e5;
  static constexpr int kCholeskyBlock = 96;

  /// Calls `visit(first, end)` on the workers' shares of `count` items, whose total cost up to an
  /// item rises as its `power`.
  template <class Visit>
  void split(int count, double mean_cost, Visit visit, double power = 1) {
    const int workers = pool_.workers_for(count * mean_cost / kMultiplyAddsPerWorker);
    const auto cut = [&](int worker) {
      const double share = std::pow(static_cast<double>(worker) / workers, 1 / power);
      return worker == workers ? count : static_cast<int>(count * share) / 8 * 8;
    };
    const auto job = [&](int worker) {
      const BlasTurn turn;
      if (cut(worker) < cut(worker + 1)) visit(cut(worker), cut(worker + 1));
    };
    pool_.run(workers, std::cref(job));
  }

  /// The lower triangle of out = sign · a aᵀ + keep · out, for `a` of size × depth.
  void update_lower(View a, int size, int depth, double sign, double keep, View out) {
    const CBLAS_TRANSPOSE left = a.transposed ? CblasTrans : CblasNoTrans;
    const CBLAS_TRANSPOSE right = a.transposed ? CblasNoTrans : CblasTrans;
    const auto band = [&](int first, int end) {
      cblas_dsyrk(CblasRowMajor, CblasLower, left, end - first, depth, sign, a.at(first), a.stride,
                  keep, out.at(first, first), out.stride);
      if (first == 0) return;
      cblas_dgemm(CblasRowMajor, left, right, end - first, first, depth, sign, a.at(first),
                  a.stride, a.entries, a.stride, keep, out.at(first), out.stride);
    };
    split(size, 0.5 * size * depth, band, 2);
  }

  /// One step of the blocked Cholesky factorisation, on the first `block` of `size` columns.
  bool eliminate(View matrix, int block, int size) {
    char upper = 'U';  // as Fortran sees it
    int fault = 0;
    {
      const BlasTurn turn;
      BLASFUNC(dpotrf)(&upper, &block, matrix.entries, &matrix.stride, &fault);
    }
    // OpenBLAS does not take NaN for a fault.
    for (int i = 0; i < block; ++i) fault += std::isfinite(*matrix.at(i, i)) ? 0 : 1;
    if (fault != 0) return false;
    const View panel = matrix.from(block, 0);
    split(size - block, 0.5 * block * block, [&](int first, int end) {
      cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, end - first,
                  block, 1, matrix.entries, matrix.stride, panel.at(first), panel.stride);
    });
    update_lower(panel, size - block, block, -1, 1, matrix.from(block, block));
    return true;
  }

  RowSource source_;
  WorkerPool& pool_;
  SerialBlas serial_blas_;
  int columns_;
  int rows_ = 0;
  int size_ = 0;  // of the Gram matrix
  Storage jacobian_storage_;
  Storage gram_storage_;
  Storage factor_storage_;
  View transposed_;  // Jᵀ
  View gram_;        // this and the factor are lower triangles
  View factor_;
};

}  // namespace

std::unique_ptr<Jacobian> make_cpu_jacobian(RowSource rows, WorkerPool& pool) {
  return std::make_unique<CpuJacobian>(std::move(rows), pool);
}

}  // namespace jetpinn::backend
