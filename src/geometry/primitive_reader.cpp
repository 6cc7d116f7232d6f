#include "geometry/primitive_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace jetpinn::geometry {
namespace {

using expr::Parser;
using expr::Token;

constexpr std::size_t kMaxVertices = 100'000;
constexpr double kThinnest = 10;   // in units of an axis's resolution
constexpr double kFarthest = 1e5;  // in lengths of the domain

/// What the text of one primitive says.
struct Call {
  const Parser& parser;
  const Token& name;
  const std::vector<Axis>& axes;
  std::vector<int> own;  // axes
  std::vector<double> numbers = {};
  std::string file = {};
  std::vector<std::size_t> lines = {};  // of the file's rows

  [[noreturn]] void fail(std::string_view cause) const { parser.fail(name, cause); }
  const Axis& axis(std::size_t k) const { return axes[own[k]]; }

  void check_size(std::size_t k, double size) const {
    if (size > kThinnest * axis(k).resolution()) return;
    fail(fmt::format("this {} is too thin along {} to tell from rounding; check its units",
                     name.spelling, axis(k).name));
  }

  /// Far from the domain, rounding would blur the surface.
  void check_reach(std::size_t k, double value) const {
    const double length = 2 * std::max(axis(0).half_length(), axis(1).half_length());
    if (std::fabs(value - axis(k).low) <= kFarthest * length) return;
    fail(fmt::format("this {} reaches {} = {}, too far outside the domain; check its units",
                     name.spelling, axis(k).name, value));
  }
};

PrimitivePtr block(const Call& call) {
  std::vector<Primitive::Side> sides;
  for (std::size_t k = 0; k < call.own.size(); ++k) {
    const Interval range{call.numbers[k], call.numbers[k + call.own.size()]};
    if (range.low >= range.high) {
      call.fail(
          fmt::format("this {} runs from {} to {} along {}; give its lowest corner first, "
                      "and then its highest",
                      call.name.spelling, range.low, range.high, call.axis(k).name));
    }
    call.check_size(k, range.length());
    sides.push_back({call.own[k], range});
  }
  return make_block(call.axes, std::move(sides));
}

PrimitivePtr disk_or_ball(const Call& call) {
  const double radius = call.numbers.back();
  if (radius <= 0) call.fail(fmt::format("the radius must be positive, but is {}", radius));
  for (std::size_t k = 0; k < call.own.size(); ++k) {
    call.check_size(k, 2 * radius);
    for (const double side : {-radius, radius}) call.check_reach(k, call.numbers[k] + side);
  }
  return make_round(call.axes, {call.numbers.begin(), call.numbers.end() - 1}, radius);
}

PrimitivePtr polygon(const Call& call) {
  const auto is_same = [&](Vec2 a, Vec2 b) {
    return std::fabs(a.x - b.x) <= call.axis(0).resolution() &&
           std::fabs(a.y - b.y) <= call.axis(1).resolution();
  };
  std::vector<Vec2> vertices;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < call.numbers.size() / 2; ++row) {
    const Vec2 vertex{call.numbers[2 * row], call.numbers[2 * row + 1]};
    for (const int k : {0, 1}) call.check_reach(k, vertex[k]);
    if (!vertices.empty() && is_same(vertex, vertices.back())) continue;
    vertices.push_back(vertex);
    rows.push_back(row);
  }
  if (vertices.size() > 1 && is_same(vertices.front(), vertices.back())) vertices.pop_back();
  if (vertices.size() < 3 || vertices.size() > kMaxVertices) {
    call.fail(fmt::format("a polygon has from 3 to {} different vertices, but this has {}",
                          kMaxVertices, vertices.size()));
  }
  const Ring ring(vertices);
  if (const auto edges = ring.find_crossing()) {
    const auto describe = [&](std::size_t i) {
      const Segment edge = ring.edge(i);
      return fmt::format(
          "({}, {}) to ({}, {}){}", edge.from.x, edge.from.y, edge.to.x, edge.to.y,
          call.file.empty() ? "" : fmt::format(" at {}:{}", call.file, call.lines[rows[i]]));
    };
    call.fail(
        fmt::format("this polygon crosses or touches itself: the edge from {} meets the edge "
                    "from {}. List the vertices in order, and subtract holes with '-'",
                    describe(std::min(edges->first, edges->second)),
                    describe(std::max(edges->first, edges->second))));
  }
  return make_polygon(call.axes, std::move(vertices));
}

struct Function {
  std::string_view name;
  std::string_view arguments;
  std::size_t dimension;
  std::size_t count;  // of numbers; 0 for any number of pairs
  PrimitivePtr (*make)(const Call&);
};

constexpr Function kFunctions[] = {
    {"rectangle", "x0, y0, x1, y1", 2, 4, block},
    {"disk", "cx, cy, r", 2, 3, disk_or_ball},
    {"polygon", "x0, y0, x1, y1, ...", 2, 0, polygon},
    {"cuboid", "x0, y0, z0, x1, y1, z1", 3, 6, block},
    {"ball", "cx, cy, cz, r", 3, 4, disk_or_ball},
};

const Function* find_function(std::string_view name) {
  for (const Function& function : kFunctions) {
    if (function.name == name) return &function;
  }
  return nullptr;
}

void read_vertices(Parser& parser, const ReadTable& read_table, Call& call) {
  const Token& quoted = parser.next();
  if (!read_table) parser.fail(quoted, "a file cannot be read here");
  call.file = expr::abridged(quoted.unquoted());
  io::CsvTable table = read_table({std::string(quoted.unquoted()), parser.origin()},
                                  {{call.axis(0).name, call.axis(1).name}});
  call.numbers = std::move(table.required);
  call.lines = std::move(table.lines);
}

void read_numbers(Parser& parser, Call& call) {
  if (parser.peek().spelling == ")") return;
  do {
    call.numbers.push_back(parser.constant(&Parser::sum));
  } while (parser.accept(","));
}

}  // namespace

std::vector<std::string> PrimitiveReader::names() {
  std::vector<std::string> list;
  for (const Function& function : kFunctions) list.emplace_back(function.name);
  return list;
}

std::string PrimitiveReader::usages() {
  std::string text;
  for (const Function& function : kFunctions) {
    if (!text.empty()) text += &function + 1 == std::end(kFunctions) ? " or " : ", ";
    text += fmt::format("{}({})", function.name, function.arguments);
  }
  return text;
}

bool PrimitiveReader::starts_at(const Parser& parser, std::size_t ahead) {
  return find_function(parser.peek(ahead).spelling) != nullptr &&
         parser.peek(ahead + 1).spelling == "(";
}

PrimitivePtr PrimitiveReader::read(Parser& parser) {
  Call call{parser, parser.next(), axes_, space_axes(axes_)};
  const Function& function = *find_function(call.name.spelling);
  if (call.own.size() < function.dimension) {
    call.fail(fmt::format("a {} needs {} space axes, but the domain has {}", function.name,
                          function.dimension, call.own.size()));
  }
  call.own.resize(function.dimension);
  const Token& opening = parser.next();
  if (function.count == 0 && parser.peek().kind == Token::Kind::Quoted) {
    const std::lock_guard lock(mutex_);
    read_vertices(parser, read_table_, call);
  } else {
    read_numbers(parser, call);
  }
  parser.close(opening);
  const std::size_t count = call.numbers.size();
  if (function.count == 0 ? count % 2 == 1 : count != function.count) {
    call.fail(
        fmt::format("this has {} numbers; write {}({})", count, function.name, function.arguments));
  }
  const std::lock_guard lock(mutex_);
  PrimitivePtr& primitive = made_[{function.name, call.numbers}];
  if (!primitive) primitive = function.make(call);
  return primitive;
}

}  // namespace jetpinn::geometry
