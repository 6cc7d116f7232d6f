#pragma once

// Several ranks as one backend. Rank 0 trains, and alone decides anything; the others serve it,
// each with a backend of its own for its share of every term's points. So no optimiser knows about
// ranks, and ranks that round differently cannot drift apart.

#include <functional>

#include "backend/backend.hpp"
#include "mpi/link.hpp"

namespace jetpinn::backend {

/// Every rank calls this, with its own `make_local`. On rank 0 it runs `lead`, whose backends must
/// end with it; the others serve those meanwhile. A failure on any rank is thrown by the backend's
/// call, and whatever `lead` throws is thrown on every rank.
void lead_or_serve(mpi::Link& link, const MakeBackend& make_local,
                   const std::function<void(const MakeBackend& make_shared)>& lead);

}  // namespace jetpinn::backend
