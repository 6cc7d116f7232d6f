#include "backend/reference/plain_jacobian.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace jetpinn::backend::reference {
namespace {

using Vector = std::vector<double>;

/// Over the entries of `a`; `b` may be longer.
double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Vector product(const Matrix& matrix, std::span<const double> vector) {
  Vector result;
  for (const Vector& row : matrix) result.push_back(dot(row, vector));
  return result;
}

Matrix transposed(const Matrix& matrix) {
  Matrix columns(matrix.at(0).size());
  for (const Vector& row : matrix) {
    for (std::size_t j = 0; j < row.size(); ++j) columns[j].push_back(row[j]);
  }
  return columns;
}

class PlainJacobian final : public Jacobian {
 public:
  explicit PlainJacobian(std::function<Matrix(VectorId)> rows_at) : rows_at_(std::move(rows_at)) {}

  Vector evaluate(VectorId parameters) override {
    rows_ = rows_at_(parameters);
    Vector norms;
    for (const Vector& row : rows_) norms.push_back(dot(row, row));
    return norms;
  }

  void form_gram(std::span<const double> row_scales, Gram gram) override {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      for (double& entry : rows_[i]) entry *= row_scales[i];
    }
    columns_ = transposed(rows_);
    const Matrix& vectors = gram == Gram::OfRows ? rows_ : columns_;
    gram_.clear();
    for (const Vector& vector : vectors) gram_.push_back(product(vectors, vector));
  }

  Vector read_gram() override {
    Vector triangle;
    for (std::size_t i = 0; i < gram_.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) triangle.push_back(gram_[i][j]);
    }
    return triangle;
  }

  void write_gram(std::span<const double> triangle) override {
    for (std::size_t i = 0; i < gram_.size(); ++i) {
      for (std::size_t j = 0; j <= i; ++j) gram_[i][j] = triangle[i * (i + 1) / 2 + j];
    }
  }

  Vector times(std::span<const double> by_parameter) override {
    return product(rows_, by_parameter);
  }

  Vector transposed_times(std::span<const double> by_row) override {
    return product(columns_, by_row);
  }

  bool factor(double damping) override {
    lower_.clear();
    for (std::size_t i = 0; i < gram_.size(); ++i) {
      Vector row = substitute_forward(gram_[i]);
      const double pivot = gram_[i][i] + damping - dot(row, row);
      if (!std::isfinite(pivot) || pivot <= 0) return false;
      row.push_back(std::sqrt(pivot));
      lower_.push_back(std::move(row));
    }
    return true;
  }

  Vector solve(std::span<const double> right) override {
    Vector x = substitute_forward(right);
    for (std::size_t i = x.size(); i-- > 0;) {
      for (std::size_t j = i + 1; j < x.size(); ++j) x[i] -= lower_[j][i] * x[j];
      x[i] /= lower_[i][i];
    }
    return x;
  }

 private:
  /// Solves L y = right, with as many rows as L has so far.
  Vector substitute_forward(std::span<const double> right) const {
    Vector y;
    for (const Vector& row : lower_) y.push_back((right[y.size()] - dot(y, row)) / row.back());
    return y;
  }

  std::function<Matrix(VectorId)> rows_at_;
  Matrix rows_;
  Matrix columns_;
  Matrix gram_;
  Matrix lower_;  // Cholesky's L; each row ends at the diagonal
};

}  // namespace

std::unique_ptr<Jacobian> make_plain_jacobian(std::function<Matrix(VectorId)> rows_at) {
  return std::make_unique<PlainJacobian>(std::move(rows_at));
}

}  // namespace jetpinn::backend::reference
