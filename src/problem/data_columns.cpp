#include "problem/data_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <set>
#include <utility>

#include "expr/sites.hpp"
#include "problem/values.hpp"

namespace jetpinn::problem {
namespace {

class Matcher {
 public:
  Matcher(const Setting& table, const DataContext& context)
      : table_(table), scope_(context.scope), files_(context.files), declared_(scope_.names()) {
    for (const std::string& axis : scope_.axes()) coordinates_.emplace_back(axis);
    if (const Setting* columns = table.find("columns")) read_columns(*columns);
    if (const Setting* where = table.find("where"))
      result_.where = RowFormula::test(*where, scope_);
    if (const Setting* sigma = table.find("sigma")) read_sigmas(*sigma);
  }

  MatchedFile match() && {
    const expr::Text name = as_text(required(table_, "file"));
    const io::CsvRequest request = this->request();
    io::CsvTable csv = files_.read(name, request);
    result_.file = files_.label(name.content);
    for (const RowFormula* formula : formulas()) formula->refuse_if_ambiguous(csv.headings);
    fill_sheet(csv, request.required);
    match_by_name();
    attach_sigmas();
    return std::move(result_);
  }

 private:
  struct Sigma {
    const Setting* setting;
    std::string quantity;  // empty for all of them
    RowFormula formula;
  };

  void read_columns(const Setting& columns) {
    expect_table(columns);
    for (const Setting& entry : columns.children) {
      const std::optional<int> axis = scope_.find_axis(entry.key);
      if (!axis && !is_observable(scope_, entry.key)) {
        entry.fail(
            "must name an axis, a field, a derivative, or a definition that depends on a field" +
            expr::suggestion(entry.key, declared_));
      }
      RowFormula formula = RowFormula::number(entry, scope_);
      taken_.insert(formula.headings().begin(), formula.headings().end());
      if (axis) {
        coordinates_[*axis] = std::move(formula);
      } else {
        result_.quantities.push_back({entry.key, std::move(formula)});
      }
    }
  }

  void read_sigmas(const Setting& sigma) {
    if (sigma.kind != Setting::Kind::Table) {
      sigmas_.push_back({&sigma, "", RowFormula::number(sigma, scope_)});
    } else {
      for (const Setting& entry : sigma.children) {
        sigmas_.push_back({&entry, entry.key, RowFormula::number(entry, scope_)});
      }
    }
    for (const Sigma& one : sigmas_) {
      if (one.formula.is_plain_column()) taken_.insert(one.formula.headings().front());
      if (one.formula.headings().empty()) as_positive(*one.setting, scope_);
    }
  }

  /// Those that need a number in every row come first.
  std::vector<const RowFormula*> formulas() const {
    std::vector<const RowFormula*> all;
    for (const RowFormula& coordinate : coordinates_) all.push_back(&coordinate);
    if (result_.where) all.push_back(&*result_.where);
    for (const QuantityColumn& quantity : result_.quantities) all.push_back(&quantity.value);
    for (const Sigma& sigma : sigmas_) all.push_back(&sigma.formula);
    return all;
  }

  io::CsvRequest request() const {
    io::CsvRequest request;
    const std::vector<const RowFormula*> all = formulas();
    const std::size_t gapless = coordinates_.size() + (result_.where ? 1 : 0);
    for (std::size_t k = 0; k < all.size(); ++k) {
      for (const std::string& heading : all[k]->headings()) {
        if (has(request.required, heading) || has(request.with_gaps, heading)) continue;
        (k < gapless ? request.required : request.with_gaps).push_back(heading);
      }
    }
    if (request.required.empty() && request.with_gaps.empty()) {
      table_.fail(
          "fixes every coordinate, so `columns` must also name the column of each quantity");
    }
    request.other_names = [this](const std::string& heading) { return observables(heading); };
    request.wanted = [this](const std::string& name) { return !find_quantity(name); };
    if (table_.key == "data") {
      request.remedy =
          "; `columns` can rename, convert or fix a column, as in { t = \"day\", x = \"col('x "
          "[mm]')/1000\", y = 0 }";
    }
    return request;
  }

  Words observables(const std::string& heading) const {
    return observables_like(heading, declared_, [this](const std::string& name) {
      return is_observable(scope_, name);
    });
  }

  std::optional<std::size_t> find_quantity(const std::string& name) const {
    const auto found = std::ranges::find(result_.quantities, name, &QuantityColumn::name);
    if (found == result_.quantities.end()) return std::nullopt;
    return found - result_.quantities.begin();
  }

  void fill_sheet(io::CsvTable& csv, const Words& gapless) {
    Sheet& sheet = result_.sheet;
    sheet.rows = csv.lines.size();
    for (std::size_t k = 0; k < gapless.size(); ++k) {
      std::vector<double>& column = sheet.columns[gapless[k]];
      column.reserve(sheet.rows);
      for (std::size_t row = 0; row < sheet.rows; ++row) {
        column.push_back(csv.required[row * gapless.size() + k]);
      }
    }
    for (io::CsvColumn& column : csv.others) sheet.columns[column.name] = std::move(column.values);
    for (const RowFormula& coordinate : coordinates_) {
      const std::vector<double> values = coordinate.values(sheet);
      sheet.coordinates.insert(sheet.coordinates.end(), values.begin(), values.end());
    }
    result_.lines = std::move(csv.lines);
    result_.ignored = std::move(csv.ignored);
  }

  void match_by_name() {
    const auto& columns = result_.sheet.columns;
    for (const auto& column : columns) {
      const std::string& heading = column.first;
      if (taken_.contains(heading) || scope_.find_axis(heading)) continue;
      // A heading that `where` or `sigma` reads has kept the letter case that they give it.
      const Words names = observables(heading);
      const bool is_other_case = names.size() == 1 && !columns.contains(names.front());
      if (!has(names, heading) && !is_other_case) continue;
      const std::string& name = is_other_case ? names.front() : heading;
      if (!find_quantity(name)) result_.quantities.push_back({name, RowFormula(heading)});
    }
    std::ranges::sort(result_.quantities, {}, &QuantityColumn::name);
  }

  void attach_sigmas() {
    for (const Sigma& sigma : sigmas_) {
      if (sigma.quantity.empty()) {
        for (QuantityColumn& quantity : result_.quantities) quantity.sigma = sigma.formula;
      } else if (const std::optional<std::size_t> index = find_quantity(sigma.quantity)) {
        result_.quantities[*index].sigma = sigma.formula;
      } else {
        Words names;
        for (const QuantityColumn& quantity : result_.quantities) names.push_back(quantity.name);
        sigma.setting->fail(fmt::format("names no quantity that {} observes (found: {})",
                                        result_.file, fmt::join(names, ", ")));
      }
    }
  }

  const Setting& table_;
  expr::Scope& scope_;
  InputFiles& files_;
  Words declared_;
  std::vector<RowFormula> coordinates_;  // by axis
  std::vector<Sigma> sigmas_;
  std::set<std::string> taken_;  // headings that were given a meaning, and so lose their own
  MatchedFile result_;
};

}  // namespace

bool is_observable(const expr::Scope& scope, const std::string& name) {
  const std::optional<expr::Mention> mention = scope.find(name);
  if (!mention || mention->symbol->value.is_test) return false;
  return expr::uses(scope.graph(), {mention->symbol->value.id}, expr::Node::Kind::Field);
}

Words observables_like(const std::string& heading, const Words& declared,
                       const std::function<bool(const std::string&)>& is_observable) {
  std::set<std::string> names = {heading, boost::to_lower_copy(heading),
                                 boost::to_upper_copy(heading)};
  for (const std::string& name : declared) {
    if (!boost::istarts_with(heading, name)) continue;
    names.insert(name + boost::to_lower_copy(heading.substr(name.size())));
  }
  std::erase_if(names, [&](const std::string& name) { return !is_observable(name); });
  return {names.begin(), names.end()};
}

MatchedFile match_columns(const Setting& table, const DataContext& context) {
  return Matcher(table, context).match();
}

}  // namespace jetpinn::problem
