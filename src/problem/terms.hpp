#pragma once

// From requirements to the terms of the whole problem, or of one window.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "expr/lower.hpp"
#include "problem/sampler.hpp"
#include "problem/scales.hpp"
#include "problem/statement.hpp"

namespace jetpinn::problem {

struct Term {
  std::optional<std::size_t> requirement;  // none for the continuity term
  expr::LoweredTerm lowered;
  std::vector<double> scales;  // by equation
  TermPoints points;
  Sampler sampler;
  std::vector<std::string> tied;  // the quantities whose values so far are its givens
};

/// `axes` are the statement's, or have a window's bounds for t. In discrete time it is staged.
expr::Frame frame_of(const Statement& statement, const Scales& scales,
                     const std::vector<Axis>& axes);

/// The statement must outlive the terms. Throws InputError.
std::vector<Term> build_terms(const Statement& statement, const Scales& scales,
                              const std::vector<Axis>& axes);

}  // namespace jetpinn::problem
