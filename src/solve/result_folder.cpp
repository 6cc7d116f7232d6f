#include "jetpinn/result_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "io/files.hpp"
#include "io/locked_folder.hpp"
#include "solve/api_data.hpp"
#include "solve/names.hpp"

namespace jetpinn {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> inputs_of(const problem::Problem& problem) {
  std::vector<fs::path> inputs = {problem.source().file};
  for (const auto& file : problem.files().opened()) inputs.push_back(file.second);
  return inputs;
}

std::vector<std::string> written_files() {
  std::vector<std::string> names = solver::result_file_names();
  names.emplace_back(solver::kCheckpointFile);
  return names;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

void protect_input(const fs::path& folder, const fs::path& input, bool overwrite) {
  for (const std::string& name : written_files()) {
    if (!is_same_file(folder / name, input)) continue;
    throw InputError(fmt::format("{}: the result would replace the input {}; choose another folder",
                                 folder.string(), input.string()));
  }
  if (!overwrite && is_same_file(folder / input.filename(), input)) {
    throw InputError(
        fmt::format("{}: this folder holds the input {}; choose another, or use the overwrite "
                    "option to write beside it",
                    folder.string(), input.filename().string()));
  }
}

void protect_result(const fs::path& file, bool overwrite) {
  std::error_code missing;
  const fs::file_status status = fs::symlink_status(file, missing);
  if (fs::is_directory(status)) {
    throw InputError(file.string() + ": a folder is in the way of this result file");
  }
  if (!overwrite && fs::exists(status)) {
    throw InputError(fmt::format(
        "{}: this folder already holds a result ({}); choose another, or use the resume or the "
        "overwrite option",
        file.parent_path().string(), file.filename().string()));
  }
}

/// Only a real write of the model's size finds a full disk or a spent quota.
void try_writing(const fs::path& folder, const problem::Problem& problem) {
  std::size_t size = sizeof(double) * problem.model().weight_count();
  size = size * std::max(1, problem.plan().windows) + problem.source().text.size();
  for (const auto& copy : problem.files().copies()) size += copy.second.size();
  io::try_writing(folder / solver::kModelFile, std::string(size, ' '));
}

}  // namespace

ResultFolder::ResultFolder(std::shared_ptr<const io::LockedFolder> folder)
    : folder_(std::move(folder)) {}

ResultFolder::ResultFolder(const fs::path& path, const Problem& problem, bool overwrite)
    : ResultFolder(std::make_shared<const io::LockedFolder>(path)) {
  const problem::Problem& read = solver::Access::data(problem).problem;
  for (const fs::path& input : inputs_of(read)) protect_input(path, input, overwrite);
  for (const std::string& name : written_files()) protect_result(path / name, overwrite);
  for (const std::string& name : written_files()) io::remove_partial(path / name);
  try_writing(path, read);
}

ResultFolder ResultFolder::resume(const fs::path& path, const Problem& problem) {
  ResultFolder folder(path, problem, true);
  if (!fs::exists(path / solver::kCheckpointFile)) {
    for (const std::string& name : solver::result_file_names()) {
      if (!fs::exists(path / name)) continue;
      throw InputError(fmt::format(
          "{}: this folder holds a result ({}), but no checkpoint to resume; {}replace it with "
          "the overwrite option",
          path.string(), name,
          name == solver::kModelFile ? "start a new run from its weights, or " : ""));
    }
  }
  folder.resumes_ = true;
  return folder;
}

ResultFolder ResultFolder::create_in(const fs::path& parent, const Problem& problem) {
  const problem::Problem& read = solver::Access::data(problem).problem;
  ResultFolder folder(
      std::make_shared<const io::LockedFolder>(parent, read.source().file.stem().string()));
  try_writing(folder.path(), read);
  return folder;
}

const fs::path& ResultFolder::path() const { return folder_->path(); }

}  // namespace jetpinn
