#include "jetpinn/ranks.hpp"

#include <fmt/core.h>

#include <utility>

#include "mpi/broadcast.hpp"
#include "mpi/together.hpp"

namespace jetpinn {

Ranks::Ranks(std::shared_ptr<mpi::Link> link) : link_(std::move(link)) {}

Ranks Ranks::of_communicator(int handle) { return Ranks(mpi::join(handle)); }

Ranks Ranks::of_launcher() {
  const int launched = mpi::launched_processes();
  if (launched <= 1) return {};
  Ranks ranks(mpi::join(std::nullopt));
  if (ranks.size() == launched) return ranks;
  throw RunError(
      fmt::format("{} processes were started, but MPI has joined {}; use the launcher of the MPI "
                  "library that jetpinn was built with",
                  launched, ranks.size()));
}

int Ranks::rank() const { return link_ ? link_->rank() : 0; }

int Ranks::size() const { return link_ ? link_->size() : 1; }

void Ranks::together(const std::function<void()>& work) const {
  link_ ? mpi::together(*link_, work) : work();
}

std::string Ranks::from_first(std::string text) const {
  if (link_) mpi::broadcast(*link_, text);
  return text;
}

}  // namespace jetpinn
