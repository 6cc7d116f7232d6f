#include "bench/timed_backend.hpp"

#include <utility>

namespace jetpinn::bench {
namespace {

using backend::VectorId;
using Numbers = std::span<const double>;
using Vector = std::vector<double>;
using Vectors = std::span<const VectorId>;

class TimedJacobian final : public backend::Jacobian {
 public:
  TimedJacobian(std::unique_ptr<Jacobian> inner, double columns, Tallies& tallies)
      : inner_(std::move(inner)), columns_(columns), tallies_(tallies) {}

  Vector evaluate(VectorId parameters) override {
    const Stopwatch watch(tallies_[kRows].seconds);
    return inner_->evaluate(parameters);
  }
  void form_gram(Numbers row_scales, backend::Gram gram) override {
    rows_ = static_cast<double>(row_scales.size());
    size_ = gram == backend::Gram::OfRows ? rows_ : columns_;
    tallies_[kGram].multiply_adds += rows_ * columns_ * size_ / 2;
    const Stopwatch watch(tallies_[kGram].seconds);
    inner_->form_gram(row_scales, gram);
  }
  Vector read_gram() override { return inner_->read_gram(); }
  void write_gram(Numbers triangle) override { inner_->write_gram(triangle); }
  Vector times(Numbers by_parameter) override {
    const Stopwatch watch(tallies_[kProducts].seconds);
    return inner_->times(by_parameter);
  }
  Vector transposed_times(Numbers by_row) override {
    const Stopwatch watch(tallies_[kProducts].seconds);
    return inner_->transposed_times(by_row);
  }
  bool factor(double damping) override {
    const Stopwatch watch(tallies_[kFactor].seconds);
    const bool factored = inner_->factor(damping);
    if (factored) tallies_[kFactor].multiply_adds += size_ * size_ * size_ / 6;
    return factored;
  }
  Vector solve(Numbers right) override {
    const Stopwatch watch(tallies_[kSolves].seconds);
    return inner_->solve(right);
  }

 private:
  std::unique_ptr<Jacobian> inner_;
  double columns_;
  Tallies& tallies_;
  double rows_ = 0;
  double size_ = 0;  // of the Gram matrix
};

class TimedBackend final : public backend::Backend {
 public:
  TimedBackend(std::unique_ptr<Backend> inner, int parameters, Tallies& tallies)
      : inner_(std::move(inner)), parameters_(parameters), tallies_(tallies) {}

  Vector residuals(VectorId parameters, int term) override {
    const Stopwatch watch(tallies_[kResiduals].seconds);
    return inner_->residuals(parameters, term);
  }
  Vector all_residuals(VectorId parameters, int terms) override {
    const Stopwatch watch(tallies_[kResiduals].seconds);
    return inner_->all_residuals(parameters, terms);
  }
  std::unique_ptr<backend::Jacobian> make_jacobian() override {
    return std::make_unique<TimedJacobian>(inner_->make_jacobian(), parameters_, tallies_);
  }

  void set_points(int term, const ir::Points& points) override {
    const Stopwatch watch(tallies_[kOtherPasses].seconds);
    inner_->set_points(term, points);
  }
  void set_multipliers(Numbers multipliers) override { inner_->set_multipliers(multipliers); }
  Vector multipliers() override { return inner_->multipliers(); }
  void reserve_vectors(int count) override { inner_->reserve_vectors(count); }
  void write(VectorId vector, Numbers values) override { inner_->write(vector, values); }
  Vector read(VectorId vector) override { return inner_->read(vector); }
  Vector dots(Vectors left, Vectors right) override { return inner_->dots(left, right); }
  void combine(VectorId out, Vectors vectors, Numbers factors) override {
    inner_->combine(out, vectors, factors);
  }
  Vector losses(VectorId parameters) override {
    const Stopwatch watch(tallies_[kOtherPasses].seconds);
    return inner_->losses(parameters);
  }
  Vector gradient(VectorId parameters, VectorId out) override {
    const Stopwatch watch(tallies_[kOtherPasses].seconds);
    return inner_->gradient(parameters, out);
  }
  void term_gradient(VectorId parameters, int term, VectorId out) override {
    const Stopwatch watch(tallies_[kOtherPasses].seconds);
    inner_->term_gradient(parameters, term, out);
  }
  void adam(const backend::AdamSteps& steps) override { inner_->adam(steps); }

 private:
  std::unique_ptr<Backend> inner_;
  int parameters_;
  Tallies& tallies_;
};

}  // namespace

std::unique_ptr<backend::Backend> timed(std::unique_ptr<backend::Backend> backend, int parameters,
                                        Tallies& tallies) {
  return std::make_unique<TimedBackend>(std::move(backend), parameters, tallies);
}

}  // namespace jetpinn::bench
