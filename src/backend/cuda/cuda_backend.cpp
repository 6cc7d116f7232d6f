#include "backend/cuda/cuda_backend.hpp"

#include <algorithm>
#include <utility>

#include "backend/cuda/adam_graphs.hpp"
#include "backend/cuda/cuda_jacobian.hpp"

namespace jetpinn::cuda {
namespace {

using backend::Schedule;
using backend::VectorId;

constexpr int kWidestFusedLayer = 128;

template <class Real>
std::unique_ptr<PassSchedule<Real>> make_schedule(const Device& device, const ModelFacts& facts,
                                                  Schedule schedule) {
  const std::vector<ir::Operation> layers = ir::dense_layers(facts.model);
  const bool wide = std::any_of(layers.begin(), layers.end(), [](const ir::Operation& layer) {
    return layer.width > kWidestFusedLayer;
  });
  if (schedule == Schedule::Layered || (schedule == Schedule::Automatic && wide)) {
    return make_layered_schedule<Real>(device, facts);
  }
  return make_fused_schedule<Real>(device, facts);
}

template <class Real>
class CudaBackend final : public backend::Backend {
 public:
  CudaBackend(ir::Model model, Schedule schedule)
      : facts_(std::move(model)),
        model_(device_, facts_),
        passes_(device_, model_, make_schedule<Real>(device_, facts_, schedule)),
        vectors_(device_, facts_.model.parameter_count),
        multipliers_(
            multiplier_buffer_.upload<double>(std::vector(facts_.model.terms.size(), 1.0))),
        adam_(device_, facts_.model, passes_, vectors_, multipliers_) {}

  // Queued steps must not outlive their memory.
  ~CudaBackend() override { device_.drain(); }

  void set_points(int term, const ir::Points& points) override {
    prepared_ = prepared_ && model_.has_shape(term, points);
    model_.set_points(term, points);
  }

  void set_multipliers(std::span<const double> values) override {
    multiplier_buffer_.upload_to(multipliers_, values);
  }

  std::vector<double> multipliers() override {
    return download(device_, multipliers_, facts_.model.terms.size());
  }

  void reserve_vectors(int count) override { vectors_.reserve(count); }

  void write(VectorId vector, std::span<const double> values) override {
    vectors_.write(vector, values);
  }

  std::vector<double> read(VectorId vector) override { return vectors_.read(vector); }

  std::vector<double> dots(std::span<const VectorId> left,
                           std::span<const VectorId> right) override {
    return vectors_.dots(left, right);
  }

  void combine(VectorId out, std::span<const VectorId> vectors,
               std::span<const double> factors) override {
    vectors_.combine(out, vectors, factors);
  }

  std::vector<double> residuals(VectorId parameters, int term) override {
    Pass<Real> pass = begin_pass(parameters);
    const std::size_t size =
        model_.plans()[term].count * facts_.model.terms[term].residuals_per_point();
    pass.residuals = residual_buffer_.reserve<Real>(size);
    passes_.enqueue(pass, {term, term + 1});
    return download(device_, pass.residuals, size);
  }

  std::vector<double> losses(VectorId parameters) override {
    passes_.enqueue(passes_.with_losses(begin_pass(parameters)), passes_.all_terms());
    return passes_.losses();
  }

  std::vector<double> gradient(VectorId parameters, VectorId out) override {
    passes_.enqueue(passes_.with_gradient(passes_.with_losses(begin_pass(parameters))),
                    passes_.all_terms());
    passes_.enqueue_sum(SumGradient<Real>{passes_.partials(), multipliers_, vectors_[out]});
    return passes_.losses();
  }

  void term_gradient(VectorId parameters, int term, VectorId out) override {
    passes_.enqueue(passes_.with_gradient(begin_pass(parameters)), {term, term + 1});
    passes_.enqueue_sum(SumTerms<Real>{passes_.partials(), term, vectors_[out]});
  }

  void adam(const backend::AdamSteps& steps) override {
    prepare();
    adam_.run(steps);
  }

  std::unique_ptr<backend::Jacobian> make_jacobian() override {
    return make_cuda_jacobian(device_, model_, vectors_);
  }

 private:
  void prepare() {
    if (prepared_) return;
    adam_.forget();
    passes_.prepare();
    prepared_ = true;
  }

  Pass<Real> begin_pass(VectorId parameters) {
    prepare();
    return passes_.pass(vectors_[parameters]);
  }

  ModelFacts facts_;
  Device device_;
  DeviceModel<Real> model_;
  Passes<Real> passes_;
  bool prepared_ = false;
  VectorStore<Real> vectors_;
  Buffer residual_buffer_{device_, kLowerPoints};
  UploadBuffer multiplier_buffer_{device_, kLowerNetwork};
  double* multipliers_;
  AdamGraphs<Real> adam_;
};

}  // namespace
}  // namespace jetpinn::cuda

namespace jetpinn::backend {

std::unique_ptr<Backend> make_cuda_backend(const ir::Model& model, ir::Precision precision,
                                           Schedule schedule) {
  if (precision == ir::Precision::F32) {
    return std::make_unique<cuda::CudaBackend<float>>(model, schedule);
  }
  return std::make_unique<cuda::CudaBackend<double>>(model, schedule);
}

}  // namespace jetpinn::backend
