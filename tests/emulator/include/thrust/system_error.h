#pragma once

#include <stdexcept>

namespace thrust {

class system_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace thrust
