#pragma once

// One suite compares every backend with the reference. A test program links the object library
// jetpinn_backend_suite and lists its backends, in the namespace jetpinn::backend::suite:
//
//   INSTANTIATE_TEST_SUITE_P(Mine, BackendSuite,
//                            testing::Values(Candidate{"mine_f64", make_mine, ir::Precision::F64}),
//                            testing::PrintToStringParamName());

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <ostream>
#include <string>

#include "backend/backend.hpp"

namespace jetpinn::backend::suite {

struct Candidate {
  std::string name;  // letters, digits and underscores
  std::function<std::unique_ptr<Backend>(const ir::Model&)> make;
  ir::Precision precision = ir::Precision::F64;
  std::string why_skipped = {};  // empty if it can run here
  bool forms_gram_of_rows = true;
};

inline std::ostream& operator<<(std::ostream& out, const Candidate& candidate) {
  return out << candidate.name;
}

class BackendSuite : public testing::TestWithParam<Candidate> {
 protected:
  void SetUp() override {
    if (!GetParam().why_skipped.empty()) GTEST_SKIP() << GetParam().why_skipped;
  }
};

}  // namespace jetpinn::backend::suite
