#pragma once

// Observations from a CSV file. Bad input throws InputError.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "problem/input_files.hpp"

namespace jetpinn::expr {
class Scope;
}

namespace jetpinn::problem {

struct Setting;

/// A field, a derivative or a definition, with at least one value.
struct Observed {
  std::string quantity;        // a name that Scope::find knows
  std::vector<double> values;  // by row; NaN where it was not observed
  std::vector<double> sigmas;  // by row, all finite and above 0; empty without `sigma`
};

/// Rows in file order. There is at least one, and each lies in the region and observes something.
struct Observations {
  std::vector<double> coordinates;  // physical, as [row][axis]; the axes are those of the scope
  std::vector<Observed> quantities;
  std::vector<std::size_t> lines;   // of each row in the file
  std::string file;                 // as messages name it
  std::optional<std::string> note;  // for the log: the columns that were ignored

  std::size_t rows() const { return lines.size(); }
};

/// One [[data]] entry.
struct DataEntry {
  std::string name;
  double weight = 1;
  Observations observations;
};

/// What reading needs of the problem.
struct DataContext {
  expr::Scope& scope;
  InputFiles& files;
  std::function<bool(std::span<const double>)> contains;  // whether a point is in the region
  std::uint64_t seed = 0;                                 // of the subset that `points` asks for
};

/// Reads every key of the entry at `index`. Its default name is "data.<index>".
DataEntry read_data(const Setting& entry, std::size_t index, const DataContext& context);

/// The keys `name` and `weight`, which data and conditions share.
std::string read_term_name(const Setting& entry, const std::string& unnamed);
double read_weight(const Setting& entry, expr::Scope& scope);

/// The rows that the keys `file`, `where`, `columns`, `sigma` and `points` of `table` describe.
/// Other keys are not looked at, so that it also serves [reference].
Observations read_observations(const Setting& table, const DataContext& context);

/// Whether `name` is a field, a definition that depends on one, or a derivative of either.
bool is_observable(const expr::Scope& scope, const std::string& name);

/// The observable names that differ from a heading in letter case at most. `declared` are the names
/// that a derivative may begin with.
std::vector<std::string> observables_like(
    const std::string& heading, const std::vector<std::string>& declared,
    const std::function<bool(const std::string&)>& is_observable);

/// Such as "x = 0.5, t = 1".
std::string point_text(const std::vector<std::string>& names, std::span<const double> point);

}  // namespace jetpinn::problem
