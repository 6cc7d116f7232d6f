// The bytes as a model file: first as they are, and then repaired.

#include "solve/model_file.hpp"
#include "solve/shared_evaluator.hpp"
#include "tests/fuzz/repair.hpp"
#include "tests/fuzz/targets.hpp"

namespace jetpinn::fuzz {
namespace {

void open_and_evaluate(std::string_view bytes) {
  const solver::TrainedModel opened = solver::decode_model(bytes, "model");
  const std::vector<problem::Axis>& axes = opened.problem.axes();
  std::vector<std::string> quantities = opened.problem.fields();
  quantities.push_back("diff(" + quantities.front() + ", " + axes.front().name + ")");
  for (const problem::Unknown& unknown : opened.problem.unknowns()) {
    quantities.push_back(unknown.name);
  }
  std::vector<double> points;
  for (const double scaled : {-1.0, -0.4, 0.3, 1.0, 2.0}) {
    for (const problem::Axis& axis : axes) points.push_back(axis.physical(scaled));
  }
  const std::vector<double> values = solver::SharedEvaluator(opened, quantities).values(points, 1);
  require(values.size() * axes.size() == points.size() * quantities.size(),
          "each point gets each quantity");
}

}  // namespace

bool model(std::string_view bytes) {
  const bool is_whole = accepted([&] { open_and_evaluate(bytes); });
  const std::optional<io::TensorFile> contents = repaired(bytes);
  return (contents && accepted([&] { open_and_evaluate(io::encode_safetensors(*contents)); })) ||
         is_whole;
}

}  // namespace jetpinn::fuzz
