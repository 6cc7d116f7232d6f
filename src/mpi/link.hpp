#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

namespace jetpinn::mpi {

/// The ranks on this machine.
struct Node {
  int rank = 0;
  int size = 1;
  int on_same_cores = 1;  // those, this one among them, that may run on one of this one's cores
};

/// All that jetpinn needs of MPI, on a communicator of its own. Every rank calls what is not `send`
/// or `receive`. A failure inside MPI ends the job, since the ranks could no longer agree on it.
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual Node node() const = 0;

  virtual void broadcast(std::span<std::byte> bytes, int from) = 0;
  /// Leaves the sums on rank 0.
  virtual void sum(std::span<double> values) = 0;
  /// Gives every rank the least of their values.
  virtual int least(int value) = 0;

  virtual void send(int to, std::span<const double> values) = 0;
  virtual void receive(int from, std::span<double> values) = 0;
};

/// The module's entry. With a Fortran handle it joins that communicator of the program's MPI.
/// Without, it starts MPI, joins all of the job, and ends MPI with the link. Throws InputError.
extern "C" Link* jetpinn_mpi_join(const int* communicator);

/// Whether this build has the module. Does not load it.
bool has_module();

/// Loads the module, so that nothing else depends on MPI, and calls its entry. Throws RunError if
/// there is no module, or its MPI is missing.
std::unique_ptr<Link> join(std::optional<int> communicator);

/// How many processes mpirun or srun has started together with this one. Does not touch MPI.
int launched_processes();

}  // namespace jetpinn::mpi
