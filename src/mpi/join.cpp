#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "jetpinn/error.hpp"
#include "mpi/link.hpp"

namespace jetpinn::mpi {
namespace {

std::filesystem::path module_beside_this_library() {
  Dl_info own{};
  dladdr(reinterpret_cast<const void*>(&module_beside_this_library), &own);
  return std::filesystem::path(own.dli_fname).replace_filename(JETPINN_MPI_MODULE);
}

int count_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : static_cast<int>(std::strtol(text, nullptr, 10));
}

}  // namespace

bool has_module() { return std::filesystem::exists(module_beside_this_library()); }

std::unique_ptr<Link> join(std::optional<int> communicator) {
  if (!has_module()) {
    throw RunError("this build has no MPI; install it, as scripts/setup mpi does, and build again");
  }
  // It stays loaded, and MPI's own plug-ins may look for MPI among the global symbols.
  void* module = dlopen(module_beside_this_library().c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, "jetpinn_mpi_join");
  if (entry == nullptr) throw RunError(fmt::format("cannot load MPI: {}", dlerror()));
  return std::unique_ptr<Link>(reinterpret_cast<decltype(&jetpinn_mpi_join)>(entry)(
      communicator ? &*communicator : nullptr));
}

int launched_processes() {
  if (const int count = count_in("OMPI_COMM_WORLD_SIZE")) return count;
  if (const int count = count_in("PMI_SIZE")) return count;
  // Slurm's tasks can reach each other only if srun has set up PMIx for them.
  return std::getenv("PMIX_RANK") == nullptr ? 0 : count_in("SLURM_STEP_NUM_TASKS");
}

}  // namespace jetpinn::mpi
