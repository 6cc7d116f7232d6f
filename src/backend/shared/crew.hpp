#pragma once

#include <cstdint>
#include <map>

#include "backend/shared/share.hpp"

namespace jetpinn::backend::shared {

/// A rank's shares of all backends, and the orders that keep them in step. Rank 0 gives orders, and
/// its end dismisses the others.
class Crew {
 public:
  Crew(mpi::Link& link, const MakeBackend& make_local) : link_(link), make_local_(make_local) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// On the other ranks, until they are dismissed.
  void serve();

  /// Returns the number of the new share.
  std::int64_t open(const ir::Model& model, ir::Precision precision);
  void close(std::int64_t share) noexcept;
  Share::Vector order(Order order, std::span<const double> input);
  Share& share(std::int64_t number) { return shares_.at(number); }

 private:
  void open_share(std::int64_t share, ir::Model model, ir::Precision precision);

  mpi::Link& link_;
  const MakeBackend& make_local_;
  std::map<std::int64_t, Share> shares_;
  std::int64_t opened_ = 0;
};

}  // namespace jetpinn::backend::shared
