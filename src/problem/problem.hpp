#pragma once

// A problem file, read, checked and lowered. Bad input throws InputError.
// Wherever points are passed as `coordinates`, they are physical and laid out as [point][axis].

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geometry/axis.hpp"
#include "ir/model.hpp"
#include "ir/training_plan.hpp"
#include "network/architecture.hpp"

namespace jetpinn::problem {

using geometry::Axis;

inline constexpr std::size_t kLargestSource = std::size_t{16} << 20;  // bytes

/// All that is needed to build the problem again.
struct Source {
  std::string text;
  std::filesystem::path file;          // for messages and relative paths; never opened
  std::vector<std::string> overrides;  // as given to --set, such as "train.0.steps=100"
};

/// Streams are independent of each other.
enum class Stream { Training, Validation };

/// Batch b of a term depends only on the seed, the stream, b and the count.
struct Draw {
  std::uint64_t seed = 0;
  Stream stream = Stream::Training;
  std::int64_t first_batch = 0;
  int batches = 1;
  std::size_t count = 0;  // in each batch
};

/// How a term is to be sampled.
struct TermPoints {
  std::size_t count = 0;
  bool kept = false;        // drawn once: the condition says `points`, or it is exhaustive
  bool exhaustive = false;  // the place is just `count` isolated points, and a draw gives them all
  std::string place;        // as the user wrote it
  std::string setting;      // that gives the count, such as "sampling.interior"
};

/// What the solution is compared with: `expressions` or `file`.
struct Reference {
  struct Entry {
    std::string quantity;    // for Problem::quantities
    std::string expression;  // for Problem::evaluate
  };

  std::vector<Entry> expressions;             // in file order
  std::optional<std::filesystem::path> file;  // resolved against the problem file's folder
  std::optional<std::string> where;           // for Problem::evaluate: 0 where a point is left out
  std::string origin;                         // such as "heat.toml:12", to begin a message with
};

/// Expressions of the solution, ready to be evaluated by a backend.
class Quantities {
 public:
  struct Compiled;
  explicit Quantities(std::shared_ptr<const Compiled> compiled);

  /// The problem's networks, and one term without an adjoint whose results are the quantities.
  const ir::Model& model() const;
  ir::Points points(std::span<const double> coordinates) const;

 private:
  std::shared_ptr<const Compiled> compiled_;
};

/// Immutable, cheap to copy and safe to use from several threads.
class Problem {
 public:
  explicit Problem(Source source);

  const Source& source() const;
  const std::vector<Axis>& axes() const;
  const std::vector<std::string>& fields() const;
  const network::Architecture& architecture() const;
  ir::TrainingPlan plan() const;
  const std::optional<Reference>& reference() const;

  /// The term `pde` if there are top-level equations, and then the conditions.
  const ir::Model& model() const;
  const TermPoints& term_points(int term) const;
  ir::Points sample(int term, const Draw& draw) const;
  /// The physical coordinates of one point of a sample.
  std::vector<double> coordinates_of(const ir::Points& points, int batch, std::size_t point) const;

  /// Whether the point lies in the closed domain, give or take rounding. False for NaN.
  bool contains(std::span<const double> point) const;
  Quantities quantities(const std::vector<std::string>& texts) const;
  /// The values of an expression, or a test, of the coordinates alone.
  std::vector<double> evaluate(const std::string& text, std::span<const double> coordinates) const;
  /// Whether `name` is a field, a definition that depends on one, or a derivative of either.
  bool is_observable(const std::string& name) const;

  /// Why the solution cannot be unique, as a clause, if the form of the equations shows it.
  std::optional<std::string> missing_condition() const;

  /// The problem as understood, in lines of plain text.
  std::string describe() const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace jetpinn::problem
