#include "mpi/together.hpp"

#include <fmt/core.h>

#include <exception>
#include <new>
#include <string>

#include "jetpinn/error.hpp"
#include "mpi/broadcast.hpp"

namespace jetpinn::mpi {
namespace {

struct Failure {
  bool is_bad_input = false;
  std::string message;
};

Failure describe(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    return {true, error.what()};
  } catch (const std::bad_alloc&) {
    return {false, "out of memory; use fewer points or a smaller network"};
  } catch (const std::exception& error) {
    return {false, error.what()};
  } catch (...) {
    return {false, "the program threw an exception of its own"};
  }
}

}  // namespace

void together(Link& link, const std::function<void()>& work) {
  std::exception_ptr thrown;
  try {
    work();
  } catch (...) {
    thrown = std::current_exception();
    if (!thrown) throw;  // the thread is being cancelled
  }
  const int first = link.least(thrown ? link.rank() : link.size());
  if (first == link.size()) return;
  Failure failure = thrown ? describe(thrown) : Failure();
  broadcast(link, failure.is_bad_input, {}, first);
  broadcast(link, failure.message, {}, first);
  if (thrown) std::rethrow_exception(thrown);
  const std::string message = fmt::format("rank {}: {}", first, failure.message);
  if (failure.is_bad_input) throw InputError(message);
  throw RunError(message);
}

}  // namespace jetpinn::mpi
