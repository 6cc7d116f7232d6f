#pragma once

#include <stdexcept>

#define JETPINN_API __attribute__((visibility("default")))

namespace jetpinn {

/// The input is at fault and nothing was trained. The message gives the file, line and cause.
class JETPINN_API InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Something failed while running: the device, the disk or the arithmetic.
class JETPINN_API RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace jetpinn
