#pragma once

#include <span>
#include <tuple>
#include <type_traits>

#include "mpi/link.hpp"

namespace jetpinn::mpi {

/// Gives every rank the value that rank `from` has. `members` ties those of each struct within it
/// that is more than its bytes. A rank without memory for the value could not tell the others,
/// which is why this and other exchanges are noexcept.
template <class Value, class Members = std::nullptr_t>
void broadcast(Link& link, Value& value, Members members = {}, int from = 0) noexcept {
  const auto part = [&](auto& each) { broadcast(link, each, members, from); };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    link.broadcast(std::as_writable_bytes(std::span(&value, 1)), from);
  } else if constexpr (requires { value.resize(0); }) {
    std::size_t size = value.size();
    part(size);
    value.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
      link.broadcast(std::as_writable_bytes(std::span(value)), from);
    } else {
      for (auto& item : value) part(item);
    }
  } else if constexpr (requires { value.has_value(); }) {
    bool is_there = value.has_value();
    part(is_there);
    if (!is_there) return value.reset();
    part(value ? *value : value.emplace());
  } else {
    std::apply([&](auto&... each) { (part(each), ...); }, members(value));
  }
}

}  // namespace jetpinn::mpi
