#include "problem/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "expr/parser.hpp"
#include "problem/networks.hpp"

namespace jetpinn::problem {
namespace {

constexpr std::size_t kMaxFields = 256;
constexpr std::size_t kMaxUnknowns = 4096;

using Texts = std::vector<expr::Text>;

const std::vector<Setting>& entries_of(const Setting& root, std::string_view key) {
  static const std::vector<Setting> kNone;
  const Setting* table = root.find(key);
  return table != nullptr ? named_entries(*table) : kNone;
}

expr::Text key_of(const Setting& entry) { return {entry.key, entry.origin}; }

Texts keys_of(const Setting& root, std::string_view key) {
  Texts keys;
  for (const Setting& entry : entries_of(root, key)) keys.push_back(key_of(entry));
  return keys;
}

Words contents(std::initializer_list<const Texts*> lists) {
  Words words;
  for (const Texts* texts : lists) {
    for (const expr::Text& text : *texts) words.push_back(text.content);
  }
  return words;
}

expr::Declarations read_names(const Setting& root) {
  expr::Declarations names;
  for (const Setting& entry : entries_of(root, "define")) {
    names.definitions.push_back({key_of(entry), as_expression(entry)});
  }
  for (const Setting& entry : entries_of(root, "shapes")) {
    names.shapes.push_back({key_of(entry), as_text(entry)});
  }
  const Setting& domain = required(root, "domain");
  names.axes = keys_of(root, "domain");
  check_count(domain, names.axes.size(), expr::kMaxAxes);
  names.parameters = keys_of(root, "parameters");
  if (names.axes.size() + names.parameters.size() > expr::kMaxAxes) {
    required(root, "parameters")
        .fail(fmt::format("and the axes together may be at most {}", expr::kMaxAxes));
  }
  const Setting& fields = required(root, "fields");
  for (const Setting* field : fields.items()) names.fields.push_back(as_text(*field));
  check_count(fields, names.fields.size(), kMaxFields);
  names.unknowns = keys_of(root, "unknowns");
  if (!names.unknowns.empty()) {
    check_count(required(root, "unknowns"), names.unknowns.size(), kMaxUnknowns);
  }
  return names;
}

std::vector<Table> read_tables(const Setting& root, expr::Declarations& names, InputFiles& files) {
  const Words variables = contents({&names.axes, &names.parameters, &names.fields});
  const Texts definitions = keys_of(root, "define");
  const Words other_names = contents({&definitions, &names.unknowns});
  std::vector<Table> tables;
  for (const Setting& entry : entries_of(root, "tables")) {
    const Table& table =
        tables.emplace_back(read_table(entry.key, as_text(entry), variables, files, other_names));
    Texts arguments;
    for (const std::string& name : table.variables) arguments.push_back({name, entry.origin});
    names.tables.push_back({key_of(entry), arguments, {table.knots, table.values}});
  }
  return tables;
}

std::pair<double, double> read_bounds(const Setting& entry, std::size_t items, expr::Scope& scope) {
  const std::vector<const Setting*> bounds = entry.items();
  if (bounds.size() != items) entry.fail("must be written [low, high]");
  const double low = as_number(*bounds[0], scope);
  const double high = as_number(*bounds[1], scope);
  if (low >= high) {
    entry.fail(
        fmt::format("must have its low bound below its high one, but is [{}, {}]", low, high));
  }
  return {low, high};
}

Axis read_axis(const Setting& entry, Axis::Kind kind, expr::Scope& scope) {
  Axis axis{.name = entry.key, .kind = kind};
  if (axis.is_parameter() && axis.name == "t") entry.fail("is the time; move it to [domain]");
  if (axis.is_parameter() && entry.items().size() == 3) {
    as_choice(*entry.items().back(), {"log"});
    axis.logarithmic = true;
  }
  std::tie(axis.low, axis.high) = read_bounds(entry, axis.logarithmic ? 3 : 2, scope);
  if (axis.logarithmic && axis.low <= 0) entry.fail(R"(must be above 0 to be "log")");
  if (!fits_double_precision(axis)) {
    entry.fail("is too long or too short for double precision; shift it or change its unit");
  }
  return axis;
}

std::vector<Axis> read_axes(const Setting& root, expr::Scope& scope) {
  std::vector<Axis> axes;
  Words names;
  for (const Setting& entry : entries_of(root, "domain")) {
    axes.push_back(read_axis(entry, Axis::Kind::Domain, scope));
    names.push_back(entry.key);
  }
  for (const Setting* item : items_of(root, "periodic")) {
    Axis& axis = axes[as_choice(*item, names)];
    if (std::exchange(axis.periodic, true)) item->fail(fmt::format("repeats '{}'", axis.name));
  }
  for (const Setting& entry : entries_of(root, "parameters")) {
    axes.push_back(read_axis(entry, Axis::Kind::Parameter, scope));
  }
  return axes;
}

UnknownStatement read_unknown(const Setting& entry, expr::Scope& scope) {
  if (entry.kind == Setting::Kind::List) {
    entry.fail("must be its start, or be written { start = 1, range = [0, 2] }");
  }
  if (entry.kind != Setting::Kind::Table) return {entry.key, as_number(entry, scope)};
  expect_keys(entry, {"start", "range"});
  const Setting& start = required(entry, "start");
  UnknownStatement unknown{entry.key, as_number(start, scope)};
  if (const Setting* range = entry.find("range")) {
    const auto [low, high] = read_bounds(*range, 2, scope);
    if (!std::isnormal(high - low)) range->fail("is too long or too short for double precision");
    if (unknown.start <= low || unknown.start >= high) {
      start.fail(fmt::format("must lie strictly inside the range [{}, {}], but is {}", low, high,
                             unknown.start));
    }
    unknown.range = {low, high};
  }
  return unknown;
}

/// Stands in for a shape until the domain, whose bounds may be definitions, is known.
expr::ShapeTest skip_shape(expr::Parser& parser) {
  for (int depth = 0; parser.peek().kind != expr::Token::Kind::End; parser.next()) {
    if (parser.peek().spelling == "(") ++depth;
    if (parser.peek().spelling == ")" && depth-- == 0) break;
  }
  return {{0}, [](const double* /*point*/) { return false; }};
}

geometry::Shapes read_shapes(const Setting& root, expr::Declarations names,
                             const std::shared_ptr<InputFiles>& files) {
  names.read_shape = skip_shape;
  expr::Scope constants(names);
  return {constants, read_axes(root, constants), names.shapes,
          [files](const expr::Text& name, const io::CsvRequest& request) {
            return files->read_and_keep(name, request);
          }};
}

void check_tables(Statement& statement) {
  for (const Table& table : statement.tables) {
    check_coverage(table, statement.axes());
    if (const auto note = io::ignored_columns_note(table.file, table.ignored)) {
      statement.notes.push_back(*note);
    }
  }
}

}  // namespace

bool fits_double_precision(const Axis& axis) {
  return std::isnormal(std::pow(axis.half_length(), math::kMaxOrder)) &&
         axis.distance(axis.low, axis.low + axis.slack(axis.low)) <= 1e-3 * axis.half_length() &&
         axis.low + axis.slack(axis.low) > axis.low;
}

Statement read_declarations(const Setting& root, const std::shared_ptr<InputFiles>& files) {
  expr::Declarations names = read_names(root);
  const Words fields = contents({&names.fields});
  std::vector<NetworkRole> networks =
      read_network_roles(root, fields, contents({&names.axes, &names.parameters}));
  names.field_axes.resize(fields.size());
  for (const NetworkRole& network : networks) {
    for (const int field : network.fields) names.field_axes[field] = network.inputs;
  }
  std::vector<Table> tables = read_tables(root, names, *files);

  const geometry::Shapes shapes = read_shapes(root, names, files);
  names.read_shape = [shapes](expr::Parser& parser) { return shapes.parse_test(parser); };
  expr::Scope scope(names);
  const Setting* text = root.find("region");
  geometry::Region region =
      text != nullptr ? geometry::Region(scope, shapes, as_text(*text)) : geometry::Region(shapes);

  Statement statement{std::move(scope),
                      std::move(region),
                      *files,
                      fields,
                      std::move(networks),
                      std::move(tables),
                      text != nullptr ? text->text : ""};
  for (const Setting& entry : entries_of(root, "unknowns")) {
    statement.unknowns.push_back(read_unknown(entry, statement.scope));
  }
  check_tables(statement);
  return statement;
}

}  // namespace jetpinn::problem
