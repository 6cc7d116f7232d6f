#pragma once

// Each target gives bytes to one reader, and then uses what was read. Bad input must end in
// InputError, which the target swallows. Any other exception is a fault.

#include <stdexcept>
#include <string_view>

#include "jetpinn/error.hpp"

namespace jetpinn::fuzz {

/// Each returns whether the reader accepted the bytes.
bool expression(std::string_view bytes);
bool problem(std::string_view bytes);
bool csv(std::string_view bytes);
bool model(std::string_view bytes);
bool checkpoint(std::string_view bytes);

template <class Action>
bool accepted(const Action& action) {
  try {
    action();
  } catch (const InputError&) {
    return false;
  }
  return true;
}

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

}  // namespace jetpinn::fuzz
