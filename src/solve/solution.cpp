#include "jetpinn/solution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <system_error>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/cpu/thread_count.hpp"
#include "io/files.hpp"
#include "solve/api_data.hpp"
#include "solve/model_file.hpp"
#include "solve/names.hpp"
#include "solve/point_sets.hpp"
#include "solve/result_files.hpp"
#include "solve/solution_report.hpp"
#include "solve/summary.hpp"

namespace jetpinn {
namespace {

namespace fs = std::filesystem;

std::string solution_csv(const solver::SolutionData& solution) {
  const problem::Problem& problem = solution.model.problem;
  std::ostringstream text;
  solver::write_values_csv(solution, problem.fields(), solver::covering_points(problem), text);
  return text.str();
}

/// Files of an earlier result must not pass for descriptions of the new model.
void remove_all_but_model(const fs::path& folder) {
  for (const std::string& name : solver::result_file_names()) {
    if (name != solver::kModelFile) fs::remove(folder / name);
  }
}

/// Nor must another run's checkpoint be resumed in place of this solution.
void remove_stale_checkpoint(const fs::path& folder, const std::optional<solver::RunRecord>& run) {
  const fs::path file = folder / solver::kCheckpointFile;
  if (!fs::exists(file) || (run && run->checkpoint == solver::CheckpointStamp(file))) return;
  fs::remove(file);
}

/// A checkpoint may hold an untrained network, so it never stands in for a result unasked.
fs::path model_file_at(const fs::path& path) {
  std::error_code missing;  // reading reports it
  if (!fs::is_directory(path, missing)) return path;
  const fs::path checkpoint = path / solver::kCheckpointFile;
  if (!fs::exists(path / solver::kModelFile, missing) && fs::exists(checkpoint, missing)) {
    throw InputError(
        fmt::format("{}: the run in this folder has no result yet; resume it, or name "
                    "{} to read its unfinished solution",
                    path.string(), checkpoint.string()));
  }
  return path / solver::kModelFile;
}

}  // namespace

Solution::Solution(std::shared_ptr<const solver::SolutionData> data) : data_(std::move(data)) {}

Solution Solution::load(const fs::path& path) {
  return Solution(std::make_shared<const solver::SolutionData>(
      solver::read_model(model_file_at(path)), backend::available_cores(), std::nullopt));
}

std::string Solution::model_bytes() const { return solver::encode_model(data_->model); }

Solution Solution::from_model_bytes(std::string_view bytes) {
  return Solution(std::make_shared<const solver::SolutionData>(
      solver::decode_model(bytes, "the model in memory"), backend::available_cores(),
      std::nullopt));
}

void Solution::save(const ResultFolder& folder) const {
  const fs::path& path = folder.path();
  io::write_file(path / solver::kModelFile, solver::encode_model(data_->model));

  std::vector<std::string> failures;
  const auto attempt = [&failures](const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      failures.emplace_back(error.what());
    }
  };
  attempt([&] { remove_stale_checkpoint(path, data_->run); });
  attempt([&] { remove_all_but_model(path); });
  if (const std::optional<solver::RunRecord>& run = data_->run) {
    std::vector<ReferenceError> measured;
    attempt([&] { measured = errors(); });
    attempt([&] {
      io::write_file(path / solver::kSummaryFile, solver::summary_json(run->summary, measured));
    });
    attempt([&] { io::write_file(path / solver::kHistoryFile, solver::history_csv(*run)); });
    attempt([&] { io::write_file(path / solver::kHistogramsFile, solver::histograms_csv(*run)); });
  }
  attempt([&] { io::write_file(path / solver::kSolutionFile, solution_csv(*data_)); });
  attempt([&] { io::write_file(path / solver::kReportFile, report_html()); });
  attempt([&] {
    report::write_vtk_files(solver::subject_of(*this, data_->model),
                            [&](const std::string& name, const std::string& bytes) {
                              io::write_file(path / name, bytes);
                            });
  });
  if (!failures.empty()) {
    throw RunError(fmt::format("the model is saved in {}, but the result is incomplete:\n{}",
                               path.string(), fmt::join(failures, "\n")));
  }
}

void Solution::save(const fs::path& folder, bool overwrite) const {
  const Problem problem = solver::Access::problem(
      std::make_shared<const solver::ProblemData>(solver::ProblemData{data_->model.problem, {}}));
  save(ResultFolder(folder, problem, overwrite));
}

std::vector<std::string> Solution::axes() const { return solver::axis_names(data_->model.problem); }

std::vector<std::array<double, 2>> Solution::bounds() const {
  std::vector<std::array<double, 2>> bounds;
  for (const problem::Axis& axis : data_->model.problem.axes()) {
    bounds.push_back({axis.low, axis.high});
  }
  return bounds;
}

std::vector<UnknownSummary> Solution::unknowns() const {
  if (data_->run) return data_->run->summary.unknowns;
  return solver::unknowns_of(data_->model.windows.back());
}

const std::vector<std::string>& Solution::fields() const { return data_->model.problem.fields(); }

std::vector<double> Solution::eval(const std::vector<std::string>& quantities,
                                   std::span<const double> points) const {
  return data_->evaluators.get(data_->model, quantities)->values(points, data_->threads);
}

Evaluator Solution::evaluator(const std::vector<std::string>& quantities, int threads) const {
  return {data_, data_->evaluators.get(data_->model, quantities),
          backend::thread_count(threads, data_->threads)};
}

void Solution::eval_csv(const std::vector<std::string>& quantities, const fs::path& points,
                        std::ostream& out, const Log& log) const {
  const io::CsvTable table = solver::read_points(points, data_->model.problem);
  const Gaps gaps = solver::write_values_csv(*data_, quantities, table.required, out);
  if (!log) return;
  if (const auto note = io::ignored_columns_note(points.string(), table.ignored)) log(*note);
  for (const std::string& note : gaps.notes(table.lines.size())) log(points.string() + ": " + note);
}

std::optional<Summary> Solution::summary() const {
  if (!data_->run) return std::nullopt;
  return data_->run->summary;
}

std::optional<std::string> Solution::summary_json() const {
  if (!data_->run) return std::nullopt;
  return solver::summary_json(data_->run->summary, errors());
}

std::vector<HistoryEntry> Solution::history() const {
  std::vector<HistoryEntry> entries;
  if (!data_->run) return entries;
  for (const solver::HistoryRow& row : data_->run->history) {
    entries.push_back(
        {row.step, row.seconds, solver::name_of(row.optimizer), row.loss, row.losses, row.weights});
  }
  return entries;
}

const std::vector<ReferenceError>& Solution::errors() const {
  const std::lock_guard lock(data_->errors_mutex);
  if (!data_->errors) {
    data_->errors =
        data_->run
            ? solver::reference_errors(
                  data_->model, solver::Access::data(data_->run->problem).reference, data_->threads)
            : std::vector<ReferenceError>();
  }
  return *data_->errors;
}

}  // namespace jetpinn
