#include "backend/cuda/cuda_jacobian.hpp"

#include "backend/cuda/blas.hpp"
#include "backend/cuda/cholesky.hpp"

namespace jetpinn::cuda {
namespace {

/// Rows start on a cache line, which cuBLAS's fastest kernels ask for.
DenseMatrix reserve_matrix(Buffer& buffer, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t kLine = 128 / sizeof(double);
  const std::int64_t pitch = ceil_div(columns, kLine) * kLine;
  return {buffer.reserve<double>(rows * pitch), rows, columns, pitch};
}

template <class Real>
class CudaJacobian final : public backend::Jacobian {
 public:
  CudaJacobian(const Device& device, const DeviceModel<Real>& model,
               const VectorStore<Real>& vectors)
      : device_(device), model_(model), vectors_(vectors) {
    device.allow_all_shared_memory(JacobianPass<Real>{}.kernel());
  }

  std::vector<double> evaluate(backend::VectorId parameters) override {
    const ir::Model& model = model_.facts().model;
    const std::vector<std::int64_t> counts = model_.counts();
    const std::int64_t rows = model_.residuals_before(static_cast<int>(counts.size()));
    jacobian_ = reserve_matrix(jacobian_buffer_, rows, model.parameter_count);
    enqueue_rows(vectors_[parameters],
                 jacobian_tiling({model_.facts(), counts, sizeof(Real), device_.properties()}));
    auto* norms = results_.reserve<double>(rows);
    launch_on_rows(SquareRows{jacobian_, norms});
    return download(device_, norms, rows);
  }

  void form_gram(std::span<const double> row_scales, backend::Gram gram) override {
    const bool of_rows = gram == backend::Gram::OfRows;
    const std::int64_t size = of_rows ? jacobian_.rows : jacobian_.columns;
    gram_ = reserve_matrix(gram_buffer_, size, size);
    factor_ = reserve_matrix(factor_buffer_, size, size);
    launch_on_rows(ScaleRows{jacobian_, arguments_.upload<double>(row_scales)});
    // Given an empty matrix, BLAS may return without writing the zeros.
    if (jacobian_.rows == 0) return fill(device_, gram_.first, size * gram_.pitch, 0.0);
    blas_.gram(jacobian_, of_rows, gram_);
  }

  std::vector<double> read_gram() override {
    const std::vector<double> matrix = download(device_, gram_.first, gram_.rows * gram_.pitch);
    std::vector<double> triangle(gram_.rows * (gram_.rows + 1) / 2);
    for_each_gram_entry(
        [&](std::int64_t packed, std::int64_t at) { triangle[packed] = matrix[at]; });
    return triangle;
  }

  void write_gram(std::span<const double> triangle) override {
    std::vector<double> matrix(gram_.rows * gram_.pitch);
    for_each_gram_entry(
        [&](std::int64_t packed, std::int64_t at) { matrix[at] = triangle[packed]; });
    arguments_.upload_to(gram_.first, matrix);
  }

  std::vector<double> times(std::span<const double> by_parameter) override {
    return product(by_parameter, false);
  }

  std::vector<double> transposed_times(std::span<const double> by_row) override {
    return product(by_row, true);
  }

  bool factor(double damping) override {
    launch_on_rows(Damp{gram_, damping, factor_.first});
    return cholesky_.factor(factor_);
  }

  std::vector<double> solve(std::span<const double> right) override {
    auto* vector = arguments_.upload<double>(right);
    cholesky_.solve(factor_, vector);
    return download(device_, vector, right.size());
  }

 private:
  /// The device holds the upper triangle.
  template <class Visit>
  void for_each_gram_entry(Visit visit) const {
    for (std::int64_t row = 0; row < gram_.rows; ++row) {
      for (std::int64_t column = row; column < gram_.rows; ++column) {
        visit(column * (column + 1) / 2 + row, row * gram_.pitch + column);
      }
    }
  }

  void enqueue_rows(const Real* parameters, const JacobianTiling& tiling) {
    const Numbering blocks(tiling, &TermTiling::blocks);
    const JacobianPass<Real> pass{plans_.upload(model_, tiling),
                                  model_.weights(parameters),
                                  model_.antisymmetric(),
                                  block_terms_.upload<int>(blocks.terms),
                                  scratch_.reserve<Real>(blocks.terms.size() * tiling.tile_size),
                                  tiling.tile_size,
                                  tiling.held_bytes > 0,
                                  jacobian_.first,
                                  jacobian_.pitch};
    model_.enqueue_form(parameters);
    device_.launch(pass, dim3(blocks.starts.back()), tiling.held_bytes);
  }

  template <class Arguments>
  void launch_on_rows(const Arguments& arguments) const {
    const auto blocks = ceil_div<std::int64_t>(arguments.matrix.rows, kRowsPerBlock);
    device_.launch(arguments, dim3(static_cast<unsigned>(blocks)));
  }

  std::vector<double> product(std::span<const double> vector, bool transposed) {
    const std::int64_t size = transposed ? jacobian_.columns : jacobian_.rows;
    if (jacobian_.rows == 0) return std::vector<double>(size);
    auto* out = results_.reserve<double>(size);
    blas_.apply(jacobian_, transposed, arguments_.upload<double>(vector), out);
    return download(device_, out, size);
  }

  const Device& device_;
  const DeviceModel<Real>& model_;
  const VectorStore<Real>& vectors_;
  Blas blas_{device_};
  Cholesky cholesky_{device_};
  TiledPlans<Real> plans_{device_};
  UploadBuffer block_terms_{device_, kLowerNetwork};
  Buffer scratch_{device_, kLowerNetwork};
  UploadBuffer arguments_{device_, kLowerJacobian};
  Buffer results_{device_, kLowerJacobian};
  Buffer jacobian_buffer_{device_, kLowerJacobian};
  Buffer gram_buffer_{device_, kLowerJacobian};
  Buffer factor_buffer_{device_, kLowerJacobian};
  DenseMatrix jacobian_{};
  DenseMatrix gram_{};
  DenseMatrix factor_{};
};

}  // namespace

template <class Real>
std::unique_ptr<backend::Jacobian> make_cuda_jacobian(const Device& device,
                                                      const DeviceModel<Real>& model,
                                                      const VectorStore<Real>& vectors) {
  return std::make_unique<CudaJacobian<Real>>(device, model, vectors);
}

template std::unique_ptr<backend::Jacobian> make_cuda_jacobian(const Device&,
                                                               const DeviceModel<float>&,
                                                               const VectorStore<float>&);
template std::unique_ptr<backend::Jacobian> make_cuda_jacobian(const Device&,
                                                               const DeviceModel<double>&,
                                                               const VectorStore<double>&);

}  // namespace jetpinn::cuda
