#pragma once

// Solves differential equations with physics-informed neural networks:
//
//   const auto problem = jetpinn::Problem::load("burgers.toml");
//   jetpinn::Options options;
//   options.folder = jetpinn::ResultFolder::resume("result", problem);
//   const jetpinn::Solution solution = jetpinn::solve(problem, options);
//   solution.save(*options.folder);
//
// Failures throw InputError or RunError. The library never prints, exits or handles signals.

#include "jetpinn/error.hpp"
#include "jetpinn/evaluator.hpp"
#include "jetpinn/info.hpp"
#include "jetpinn/options.hpp"
#include "jetpinn/problem.hpp"
#include "jetpinn/problem_builder.hpp"
#include "jetpinn/ranks.hpp"
#include "jetpinn/result_folder.hpp"
#include "jetpinn/solution.hpp"
#include "jetpinn/summary.hpp"
#include "jetpinn/value.hpp"
