#pragma once

#include <functional>

#include "mpi/link.hpp"

namespace jetpinn::mpi {

/// Every rank does its own work. If that throws on any, this throws on all, so that none is left
/// waiting: its own exception, or else an InputError or RunError that names the first to fail.
void together(Link& link, const std::function<void()>& work);

}  // namespace jetpinn::mpi
