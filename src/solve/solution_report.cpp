#include "solve/solution_report.hpp"

#include <numeric>

#include "jetpinn/info.hpp"
#include "solve/api_data.hpp"
#include "solve/result_files.hpp"

namespace jetpinn {
namespace solver {
namespace {

report::GradientSpread spread_of(const GradientHistogram& histogram) {
  report::GradientSpread spread{histogram.step, histogram.term, histogram.layer, {}, {}};
  for (int bin = 0; bin <= GradientHistogram::kBins; ++bin) spread.edges.push_back(bin_edge(bin));
  const double weights =
      std::accumulate(histogram.counts.begin(), histogram.counts.end(), histogram.zeros);
  for (const int count : histogram.counts) spread.shares.push_back(count / weights);
  return spread;
}

/// Those of the first step and of the last.
std::vector<report::GradientSpread> spreads_of(const std::vector<GradientHistogram>& histograms) {
  std::vector<report::GradientSpread> spreads;
  for (const GradientHistogram& histogram : histograms) {
    if (histogram.step == histograms.front().step || histogram.step == histograms.back().step) {
      spreads.push_back(spread_of(histogram));
    }
  }
  return spreads;
}

}  // namespace

report::Subject subject_of(const Solution& solution, const TrainedModel& model) {
  return {model.problem, model.windows.back().problem, model.windows.size(),
          [solution](const report::Names& quantities, std::span<const double> points) {
            return solution.eval(quantities, points);
          }};
}

}  // namespace solver

std::string Solution::report_html() const {
  report::Record record{version(), unknowns(), summary(), errors(), history()};
  if (data_->run) record.gradients = solver::spreads_of(data_->run->histograms);
  return report::html_page(solver::subject_of(*this, data_->model), record);
}

std::string Solution::plot_svg(const std::string& quantity,
                               const std::map<std::string, double>& fixed) const {
  return report::svg_picture(solver::subject_of(*this, data_->model), quantity, fixed);
}

}  // namespace jetpinn
