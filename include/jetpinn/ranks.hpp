#pragma once

#include <functional>
#include <memory>
#include <string>

#include "jetpinn/error.hpp"

namespace jetpinn {

namespace mpi {
class Link;
}

namespace solver {
struct Access;
}

/// The MPI processes that share a run. Every one of them must make the calls that say "collective",
/// in the same order, and from a thread that may call MPI. jetpinn has threads of its own, so MPI
/// needs MPI_THREAD_FUNNELED or more.
class JETPINN_API Ranks {
 public:
  /// This process alone, which neither loads nor starts MPI.
  Ranks() = default;

  /// Collective. `handle` is what MPI_Comm_c2f gives for an intracommunicator, which is duplicated.
  /// Throws RunError if jetpinn was built without MPI, and InputError if MPI is not running.
  static Ranks of_communicator(int handle);

  /// Collective. All that mpirun or srun has started together, or else this process alone. If MPI
  /// is not running, this starts it and the last copy ends it; after that it throws InputError.
  static Ranks of_launcher();

  int rank() const;
  int size() const;
  bool is_first() const { return rank() == 0; }

  /// Collective. Each rank does its own work, and if that throws on any, this throws on all. So a
  /// failure of one, such as rank 0's to claim a folder, leaves no other waiting.
  void together(const std::function<void()>& work) const;

  /// Collective. Gives every rank the text of rank 0.
  std::string from_first(std::string text) const;

 private:
  friend solver::Access;
  explicit Ranks(std::shared_ptr<mpi::Link> link);

  std::shared_ptr<mpi::Link> link_;
};

}  // namespace jetpinn
