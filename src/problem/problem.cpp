#include "problem/problem.hpp"

#include <algorithm>
#include <utility>

#include "expr/compile.hpp"
#include "expr/evaluator.hpp"
#include "expr/lower.hpp"
#include "expr/parser.hpp"
#include "jetpinn/error.hpp"
#include "problem/describe.hpp"
#include "problem/determinacy.hpp"
#include "problem/statement.hpp"

namespace jetpinn::problem {
namespace {

expr::Frame frame_of(const Statement& statement) {
  expr::Frame frame{{}, {{}}, {}};
  for (const Axis& axis : statement.axes) {
    frame.networks[0].push_back(static_cast<int>(frame.axes.size()));
    frame.axes.push_back({axis.low, axis.high});
  }
  for (int i = 0; i < std::ssize(statement.fields); ++i) frame.fields.push_back({0, i});
  return frame;
}

/// The points' physical coordinates as the first of `columns` columns.
ir::Points as_columns(std::span<const double> coordinates, std::size_t axes, std::size_t columns) {
  if (coordinates.size() % axes != 0)
    throw InputError("each point needs one coordinate for each axis");
  ir::Points points;
  points.count = coordinates.size() / axes;
  points.values.resize(points.count * columns);
  for (std::size_t point = 0; point < points.count; ++point) {
    for (std::size_t axis = 0; axis < axes; ++axis) {
      points.values[axis * points.count + point] = coordinates[point * axes + axis];
    }
  }
  return points;
}

}  // namespace

struct Quantities::Compiled {
  std::vector<Axis> axes;
  ir::Model model;
  expr::Columns hoisted;
};

Quantities::Quantities(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

const ir::Model& Quantities::model() const { return compiled_->model; }

ir::Points Quantities::points(std::span<const double> coordinates) const {
  ir::Points points =
      as_columns(coordinates, compiled_->axes.size(), model().terms.front().columns);
  compiled_->hoisted.fill({points.values.data()}, points.values.data(), points.count);
  return points;
}

struct Problem::Data {
  explicit Data(Source given) : source(std::move(given)), statement(read_statement(source)) {
    // In a copy, so that lowering leaves later quantities all their room.
    expr::Graph graph = statement.scope.graph();
    for (const Requirement& requirement : statement.requirements) {
      expr::LoweredTerm lowered =
          expr::lower(graph, requirement.residuals, frame_of(statement), expr::Purpose::Training);
      lowered.term.name = requirement.name;
      lowered.term.weight = requirement.weight;
      terms.push_back(std::move(lowered.term));
      hoisted.push_back(std::move(lowered.columns));
      partials.push_back(std::move(lowered.partials));
    }
  }

  Source source;
  Statement statement;
  std::vector<ir::Term> terms;
  std::vector<expr::Columns> hoisted;                // by term
  std::vector<std::vector<expr::Partial>> partials;  // by term
};

struct Problem::Networks {
  Networks(const Data& data, std::vector<network::Architecture> given)
      : architectures(std::move(given)) {
    const Statement& statement = data.statement;
    model = network::build_model(
        {.networks = {{architectures.at(0), std::vector<bool>(statement.axes.size()),
                       static_cast<int>(statement.fields.size())}}});
    model.terms = data.terms;
  }

  std::vector<network::Architecture> architectures;
  ir::Model model;
};

Problem::Problem(Source source, Purpose /*purpose*/)
    : data_(std::make_shared<const Data>(std::move(source))),
      networks_(std::make_shared<const Networks>(
          *data_, std::vector{data_->statement.options.architecture})) {}

const std::vector<FieldScale>& Problem::field_scales() const {
  return data_->statement.field_scales;
}
const std::vector<Unknown>& Problem::unknowns() const {
  static const std::vector<Unknown> kNone;
  return kNone;
}
int Problem::stages() const { return data_->statement.stages; }
std::optional<std::string> Problem::why_no_windows() const { return "they are not built"; }
Problem Problem::window(double, double, StartValues) const { throw InputError(*why_no_windows()); }
std::vector<std::vector<double>> Problem::corners() const { return {}; }
const std::vector<std::string>& Problem::notes() const { return data_->statement.notes; }

const Source& Problem::source() const { return data_->source; }
const InputFiles& Problem::files() const {
  static const InputFiles kNone{FileCopies{}};
  return kNone;
}
const std::vector<Axis>& Problem::axes() const { return data_->statement.axes; }
const std::vector<std::string>& Problem::fields() const { return data_->statement.fields; }
ir::TrainingPlan Problem::plan() const { return data_->statement.options.plan; }
const std::optional<Reference>& Problem::reference() const { return data_->statement.reference; }
const ir::Model& Problem::model() const { return networks_->model; }

const std::vector<network::Architecture>& Problem::architectures() const {
  return networks_->architectures;
}

Problem Problem::with_architectures(std::vector<network::Architecture> architectures) const {
  Problem problem = *this;
  problem.networks_ = std::make_shared<const Networks>(*data_, std::move(architectures));
  return problem;
}

const TermPoints& Problem::term_points(int term) const {
  return data_->statement.requirements.at(term).points;
}

ir::Points Problem::sample(int term, const Draw& draw) const {
  const geometry::Place& place = *data_->statement.requirements.at(term).place;
  const std::size_t batch_size = draw.count * model().terms[term].columns;
  const std::uint64_t stream =
      static_cast<std::uint64_t>(draw.stream) << 32 | static_cast<unsigned>(term);
  ir::Points points{draw.count, draw.batches, std::vector<double>(batch_size * draw.batches)};
  for (int i = 0; i < draw.batches; ++i) {
    double* batch = points.values.data() + i * batch_size;
    geometry::Random random(draw.seed, stream, draw.first_batch + i);
    place.sample(data_->statement.options.sampling.method, random, draw.count, batch);
    data_->hoisted[term].fill({batch}, batch, draw.count);
  }
  return points;
}

std::vector<double> Problem::coordinates_of(const ir::Points& points, int batch,
                                            std::size_t point) const {
  std::size_t index = points.values.size() / points.batches * batch + point;
  std::vector<double> coordinates;
  for (const Axis& axis : axes()) {
    coordinates.push_back(axis.physical(points.values.at(index)));
    index += points.count;
  }
  return coordinates;
}

bool Problem::contains(std::span<const double> point) const {
  return std::equal(axes().begin(), axes().end(), point.begin(), point.end(),
                    [](const Axis& axis, double x) { return axis.contains(x); });
}

Quantities Problem::quantities(const std::vector<std::string>& texts) const {
  expr::Scope scope = data_->statement.scope;
  std::vector<expr::Id> results;
  results.reserve(texts.size());
  for (const std::string& text : texts)
    results.push_back(expr::parse_expression(scope, {text, {"quantity"}}).id);
  expr::LoweredTerm lowered =
      expr::lower(scope.graph(), results, frame_of(data_->statement), expr::Purpose::Evaluation);
  lowered.term.name = "quantities";
  ir::Model one_term = model();
  one_term.terms = {std::move(lowered.term)};
  return Quantities(std::make_shared<const Quantities::Compiled>(
      Quantities::Compiled{axes(), std::move(one_term), std::move(lowered.columns)}));
}

std::vector<double> Problem::evaluate(const std::string& text,
                                      std::span<const double> coordinates) const {
  expr::Scope scope = data_->statement.scope;
  const expr::Id result = parse_fixed(scope, {text, {"expression"}}).id;
  const expr::FixedProgram program = expr::compile_fixed(scope.graph(), {result});
  const ir::Points points = as_columns(coordinates, axes().size(), axes().size());
  std::vector<double> values(points.count);
  expr::Evaluator(program).run(points.values.data(), values.data(), points.count);
  return values;
}

bool Problem::is_observable(const std::string& name) const {
  const expr::Scope& scope = data_->statement.scope;
  const std::optional<expr::Mention> mention = scope.find(name);
  return mention && scope.graph()[mention->symbol->value.id].live;
}

std::optional<std::string> Problem::missing_condition() const {
  return problem::missing_condition(data_->statement);
}

std::string Problem::describe() const {
  return problem::describe(data_->statement, model(), data_->partials);
}

}  // namespace jetpinn::problem
