// The only code that is linked against MPI.

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <string>
#include <vector>

#include "jetpinn/error.hpp"
#include "mpi/link.hpp"

namespace jetpinn::mpi {
namespace {

bool has_ended() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

bool is_running() {
  int has_started = 0;
  MPI_Initialized(&has_started);
  return has_started != 0 && !has_ended();
}

Node survey_node(MPI_Comm all) {
  MPI_Comm here = MPI_COMM_NULL;
  MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &here);
  Node node;
  MPI_Comm_rank(here, &node.rank);
  MPI_Comm_size(here, &node.size);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  std::vector<cpu_set_t> masks(node.size);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, masks.data(), sizeof own, MPI_BYTE, here);
  MPI_Comm_free(&here);
  for (int rank = 0; rank < node.size; ++rank) {
    CPU_AND(&masks[rank], &masks[rank], &own);
    if (rank != node.rank && CPU_COUNT(&masks[rank]) > 0) ++node.on_same_cores;
  }
  return node;
}

/// MPI counts in ints, and a reduction takes buffers as large as its message.
template <class T, class Pass>
void in_pieces(std::span<T> values, Pass pass) {
  constexpr std::size_t kLongest = 1 << 20;
  for (std::size_t first = 0; first < values.size(); first += kLongest) {
    pass(&values[first], static_cast<int>(std::min(kLongest, values.size() - first)));
  }
}

class MpiLink final : public Link {
 public:
  MpiLink(MPI_Comm given, bool ends_mpi) : ends_mpi_(ends_mpi) {
    if (MPI_Comm_dup(given, &own_) != MPI_SUCCESS) throw RunError("cannot use the communicator");
    MPI_Comm_set_errhandler(own_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(own_, &rank_);
    MPI_Comm_size(own_, &size_);
    node_ = survey_node(own_);
  }

  ~MpiLink() override {
    if (has_ended()) return;  // the program has done that first
    MPI_Comm_free(&own_);
    if (ends_mpi_) MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  Node node() const override { return node_; }

  void broadcast(std::span<std::byte> bytes, int from) override {
    in_pieces(bytes, [&](void* at, int count) { MPI_Bcast(at, count, MPI_BYTE, from, own_); });
  }

  void sum(std::span<double> values) override {
    in_pieces(values, [&](void* at, int count) {
      MPI_Reduce(rank_ == 0 ? MPI_IN_PLACE : at, rank_ == 0 ? at : nullptr, count, MPI_DOUBLE,
                 MPI_SUM, 0, own_);
    });
  }

  int least(int value) override {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, own_);
    return value;
  }

  void send(int to, std::span<const double> values) override {
    in_pieces(values,
              [&](const void* at, int count) { MPI_Send(at, count, MPI_DOUBLE, to, 0, own_); });
  }

  void receive(int from, std::span<double> values) override {
    in_pieces(values, [&](void* at, int count) {
      MPI_Recv(at, count, MPI_DOUBLE, from, 0, own_, MPI_STATUS_IGNORE);
    });
  }

 private:
  bool ends_mpi_;
  MPI_Comm own_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  Node node_;
};

MPI_Comm given_communicator(int handle) {
  if (!is_running()) {
    throw InputError(
        "a communicator was given, but MPI is not running; start it first, in the MPI "
        "library that jetpinn was built with");
  }
  MPI_Comm given = MPI_Comm_f2c(handle);
  int joins_two_groups = 0;
  if (given == MPI_Comm() || given == MPI_COMM_NULL ||
      MPI_Comm_test_inter(given, &joins_two_groups) != MPI_SUCCESS || joins_two_groups != 0) {
    throw InputError(std::to_string(handle) + " is not the Fortran handle of an intracommunicator");
  }
  return given;
}

}  // namespace

JETPINN_API Link* jetpinn_mpi_join(const int* communicator) {
  if (communicator != nullptr) return new MpiLink(given_communicator(*communicator), false);
  if (has_ended()) throw InputError("MPI has ended in this process, and cannot start again");
  const bool starts_mpi = !is_running();
  int granted = 0;
  if (starts_mpi) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  return new MpiLink(MPI_COMM_WORLD, starts_mpi);
}

}  // namespace jetpinn::mpi
