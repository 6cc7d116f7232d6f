#include "problem/portable_source.hpp"

#include <fmt/core.h>

#include "problem/options.hpp"

namespace jetpinn::problem {
namespace {

/// The index reaches the network whether it is absent, a table or a list's only item.
Words evaluation_settings(const network::Architecture& architecture) {
  return {"network.0.kind=" + network_kinds().word(architecture.kind),
          fmt::format("network.0.width={}", architecture.width),
          fmt::format("network.0.depth={}", architecture.depth),
          "network.0.activation=" + activations().word(architecture.activation),
          "run.scaling=inputs"};
}

bool sets_reference(std::string_view assignment) {
  return assignment.substr(assignment.find_first_not_of(' ')).starts_with("reference");
}

void drop_reference_folder(Words& overrides, const Reference& reference) {
  if (!reference.file || std::erase_if(overrides, sets_reference) == 0) return;
  overrides.emplace_back("reference={}");
  // After "./", no name reads as a number or a list.
  overrides.push_back("reference.file=./" + reference.file->filename().string());
  if (reference.where) overrides.push_back("reference.where=" + *reference.where);
}

}  // namespace

Source portable_source(const Problem& problem) {
  Source source = problem.source();
  source.file = source.file.filename();
  if (const auto& reference = problem.reference())
    drop_reference_folder(source.overrides, *reference);
  for (const std::string& setting : evaluation_settings(problem.architectures().front())) {
    std::erase(source.overrides, setting);  // a model that is saved again keeps its bytes
    source.overrides.push_back(setting);
  }
  return source;
}

}  // namespace jetpinn::problem
