#include "backend/shared/share.hpp"

#include <algorithm>
#include <utility>

#include "mpi/broadcast.hpp"
#include "mpi/together.hpp"

namespace jetpinn::backend::shared {
namespace {

using Vector = Share::Vector;

constexpr VectorId kParameters = 0;
constexpr VectorId kGradient = 1;

}  // namespace

Share::Share(mpi::Link& link, const ir::Model& model, std::unique_ptr<Backend> local)
    : link_(link), parameter_count_(model.parameter_count), local_(std::move(local)) {
  local_->reserve_vectors(kFirstFreeVector);
  for (const ir::Term& term : model.terms) {
    Term& added = terms_.emplace_back();
    added.columns = term.columns;
    added.residuals.rows = term.residuals_per_point();
  }
}

Vector Share::perform(const Order& order, std::span<const double> input) {
  switch (order.task) {
    case Task::SetPoints:
      set_points(order, input);
      return {};
    case Task::Linearize:
      return linearize(input);
    case Task::FormGram:
      form_gram(input);
      return {};
    case Task::Times: {
      const Vector factor = from_first(input);
      return collect(link_, jacobian_rows_, agreed([&] { return jacobian_->times(factor); }));
    }
    case Task::TransposedTimes: {
      const Vector factor = deal(link_, jacobian_rows_, input);
      return summed([&] { return jacobian_->transposed_times(factor); });
    }
    default:
      break;
  }
  const Vector given = from_first(input);
  const auto work = [&] { return pass(order, given); };
  if (order.task == Task::AllResiduals) return collect(link_, residual_tables(), agreed(work));
  if (order.task != Task::Residuals) return summed(work);
  return collect(link_, {&terms_[order.term].residuals, 1}, agreed(work));
}

void Share::set_points(const Order& order, std::span<const double> values) {
  Term& term = terms_[order.term];
  const Table table{order.batches * term.columns, order.points};
  term.residuals.points = order.points;
  term.pool = {own_points(link_, order.points), order.batches, deal(link_, {&table, 1}, values)};
  term.fraction = static_cast<double>(term.pool.count) /
                  static_cast<double>(std::max<std::size_t>(order.points, 1));
  term.loaded_batch = 0;
  mpi::together(link_, [&] { local_->set_points(order.term, term.pool); });
  if (order.batches == 1) term.pool.values = Vector();
}

/// A backend takes gradients on its pool's first batch, so each later one replaces the pool.
void Share::load(std::int64_t batch) {
  for (int t = 0; t < std::ssize(terms_); ++t) {
    Term& term = terms_[t];
    if (term.pool.values.empty() || term.loaded_batch == batch % term.pool.batches) continue;
    const std::size_t size = term.columns * term.pool.count;
    const double* first = term.pool.values.data() + batch % term.pool.batches * size;
    local_->set_points(t, {term.pool.count, 1, {first, first + size}});
    term.loaded_batch = batch % term.pool.batches;
  }
}

/// The backend takes means over this rank's points, which count by their fraction of all.
Vector Share::pass(const Order& order, const Vector& input) {
  load(order.batch);
  local_->write(kParameters, std::span(input).first(parameter_count_));
  switch (order.task) {
    case Task::Residuals:
      return local_->residuals(kParameters, order.term);
    case Task::AllResiduals:
      return local_->all_residuals(kParameters, static_cast<int>(terms_.size()));
    case Task::Losses:
      return weighted(local_->losses(kParameters));
    case Task::TermGradient: {
      local_->term_gradient(kParameters, order.term, kGradient);
      Vector gradient = local_->read(kGradient);
      for (double& entry : gradient) entry *= terms_[order.term].fraction;
      return gradient;
    }
    default:
      break;
  }
  local_->set_multipliers(weighted({input.end() - std::ssize(terms_), input.end()}));
  const Vector losses = weighted(local_->gradient(kParameters, kGradient));
  Vector result = local_->read(kGradient);
  result.insert(result.end(), losses.begin(), losses.end());
  return result;
}

Vector Share::weighted(Vector by_term) const {
  for (std::size_t t = 0; t < terms_.size(); ++t) by_term[t] *= terms_[t].fraction;
  return by_term;
}

Vector Share::linearize(std::span<const double> parameters) {
  const Vector given = from_first(parameters);
  Vector norms = agreed([&] {
    jacobian_rows_ = residual_tables();
    load(0);
    local_->write(kParameters, given);
    if (!jacobian_) jacobian_ = local_->make_jacobian();
    return jacobian_->evaluate(kParameters);
  });
  return collect(link_, jacobian_rows_, std::move(norms));
}

void Share::form_gram(std::span<const double> row_scales) {
  const Vector scales = deal(link_, jacobian_rows_, row_scales);
  const Vector triangle = summed([&] {
    jacobian_->form_gram(scales, Gram::OfColumns);
    return jacobian_->read_gram();
  });
  if (link_.rank() == 0) jacobian_->write_gram(triangle);
}

std::vector<Table> Share::residual_tables() const {
  std::vector<Table> tables;
  for (const Term& term : terms_) tables.push_back(term.residuals);
  return tables;
}

Vector Share::from_first(std::span<const double> input) const noexcept {
  Vector values(input.begin(), input.end());
  mpi::broadcast(link_, values);
  return values;
}

Vector Share::agreed(const std::function<Vector()>& work) const {
  Vector result;
  mpi::together(link_, [&] { result = work(); });
  return result;
}

Vector Share::summed(const std::function<Vector()>& work) const {
  Vector result = agreed(work);
  link_.sum(result);
  return result;
}

}  // namespace jetpinn::backend::shared
