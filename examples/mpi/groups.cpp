// Two groups of ranks solve a problem each, on communicators of their own.
//
//   mpicxx -std=c++20 groups.cpp $(pkg-config --cflags --libs jetpinn) && mpirun -n 4 ./a.out

#include <mpi.h>

#include <iostream>
#include <jetpinn/jetpinn.hpp>
#include <vector>

int main(int argc, char** argv) {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int rate = 1 + rank % 2;
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rate, rank, &group);

  auto builder = jetpinn::ProblemBuilder::from_text(R"(fields = "u"
    equations = "u_t = -k*u"
    conditions = { on = "t = 0", equations = "u = 1" }
    domain.t = [0, 1])");
  const jetpinn::Problem problem = builder.set("define.k", rate).build();
  jetpinn::Options options;
  options.ranks = jetpinn::Ranks::of_communicator(MPI_Comm_c2f(group));
  const jetpinn::Solution solution = jetpinn::solve(problem, options);
  if (options.ranks.is_first()) {
    std::cout << "k = " << rate << ": u(1) = " << solution.eval({"u"}, std::vector{1.0})[0] << '\n';
  }

  MPI_Comm_free(&group);
  MPI_Finalize();
  return solution.summary().value_or(jetpinn::Summary()).converged() ? 0 : 1;
}
