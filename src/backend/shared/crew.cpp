#include "backend/shared/crew.hpp"

#include <exception>
#include <tuple>
#include <utility>

#include "mpi/broadcast.hpp"
#include "mpi/together.hpp"

namespace jetpinn::backend::shared {
namespace {

/// The bindings stop compiling when a struct gains a member.
struct ModelMembers {
  auto operator()(ir::Model& model) const {
    auto& [a, b, c, d, e, f] = model;
    return std::tie(a, b, c, d, e, f);
  }
  auto operator()(ir::Network& network) const {
    auto& [a, b, c] = network;
    return std::tie(a, b, c);
  }
  auto operator()(ir::Operation& operation) const {
    auto& [a, b, c, d, e, f, g, h, i] = operation;
    return std::tie(a, b, c, d, e, f, g, h, i);
  }
  auto operator()(ir::Tensor& tensor) const {
    auto& [a, b, c, d, e, f, g, h, i] = tensor;
    return std::tie(a, b, c, d, e, f, g, h, i);
  }
  auto operator()(ir::Term& term) const {
    auto& [a, b, c, d, e, f, g, h, i, j] = term;
    return std::tie(a, b, c, d, e, f, g, h, i, j);
  }
  auto operator()(ir::Evaluation& evaluation) const {
    auto& [a, b, c] = evaluation;
    return std::tie(a, b, c);
  }
  auto operator()(ir::JetLayout& layout) const {
    auto& [a, b, c] = layout;
    return std::tie(a, b, c);
  }
  auto operator()(ir::Direction& direction) const {
    auto& [a, b] = direction;
    return std::tie(a, b);
  }
  auto operator()(ir::Program& program) const {
    auto& [a, b, c] = program;
    return std::tie(a, b, c);
  }
};

/// Rank 0's order, on every rank.
Order announced(mpi::Link& link, Order order = {}) {
  mpi::broadcast(link, order);
  return order;
}

}  // namespace

Crew::~Crew() {
  if (link_.rank() == 0) announced(link_, {.task = Task::Dismiss});
}

void Crew::serve() {
  for (Order order = announced(link_); order.task != Task::Dismiss; order = announced(link_)) {
    try {
      if (order.task == Task::Open) {
        open_share(order.share, {}, {});
      } else if (order.task == Task::Close) {
        shares_.erase(order.share);
      } else {
        share(order.share).perform(order, {});
      }
    } catch (const std::exception&) {
      continue;  // rank 0 has the failure too, and decides what follows
    }
  }
}

std::int64_t Crew::open(const ir::Model& model, ir::Precision precision) {
  ir::Model copy = model;
  announced(link_, {.task = Task::Open, .share = ++opened_});
  open_share(opened_, std::move(copy), precision);
  return opened_;
}

void Crew::open_share(std::int64_t share, ir::Model model, ir::Precision precision) {
  mpi::broadcast(link_, model, ModelMembers());
  mpi::broadcast(link_, precision);
  std::map<std::int64_t, Share> made;  // and dropped again if another rank fails
  mpi::together(link_,
                [&] { made.try_emplace(share, link_, model, make_local_(model, precision)); });
  shares_.merge(made);
}

void Crew::close(std::int64_t share) noexcept {
  announced(link_, {.task = Task::Close, .share = share});
  shares_.erase(share);
}

Share::Vector Crew::order(Order order, std::span<const double> input) {
  return share(order.share).perform(announced(link_, order), input);
}

}  // namespace jetpinn::backend::shared
