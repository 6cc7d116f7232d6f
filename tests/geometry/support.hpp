#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "geometry/place.hpp"

namespace jetpinn::geometry {

using Point = std::vector<double>;
using Predicate = std::function<bool(const Point&)>;
using Texts = std::map<std::string, std::string>;  // by name

inline constexpr Method kMethods[] = {Method::Random, Method::LatinHypercube, Method::Sobol};
inline const std::vector<Axis> kSquare = {{"x", 0, 1}, {"y", 0, 1}};
inline const std::vector<Axis> kCube = {{"x", 0, 1}, {"y", 0, 1}, {"z", 0, 1}};

struct Sample {
  std::vector<Point> points;
  std::vector<Point> normals;
};

inline double count_of(const std::vector<Point>& points, const Predicate& predicate) {
  return static_cast<double>(std::count_if(points.begin(), points.end(), predicate));
}

inline Sample sample_of(const Place& place, std::size_t axes, std::size_t count,
                        Method method = Method::Sobol, int batch = 0) {
  std::vector<double> columns(axes * count, NAN);
  std::vector<double> normals(columns);
  Random random(1, 0, batch);
  place.sample(method, random, count, columns.data(), normals.data());
  Sample sample{std::vector(count, Point(axes)), std::vector(count, Point(axes))};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    sample.points[i % count][i / count] = columns[i];
    sample.normals[i % count][i / count] = normals[i];
  }
  return sample;
}

/// A domain with a region, shapes and files. The constant `half` is defined.
class World {
 public:
  explicit World(const std::vector<Axis>& axes, const std::string& text = "box",
                 const Texts& shapes = {}, const Texts& files = {})
      : names_(declare(axes, shapes)),
        scope_(names_),
        region(scope_,
               Shapes(scope_, axes, names_.shapes,
                      [files](const expr::Text& name, const io::CsvRequest& request) {
                        return io::parse_csv(files.at(name.content), name.content, request);
                      }),
               {text, {"region"}}) {
    names_.read_shape = [all = region.shapes()](expr::Parser& at) { return all.parse_test(at); };
    scope_ = expr::Scope(names_);
  }

  Place place(const std::string& text, const Timing& timing = {}) {
    return {scope_, region, {text, {"place"}}, timing};
  }

  Sample sample(const std::string& text, std::size_t count, Method method = Method::Sobol,
                int batch = 0) {
    return sample_of(place(text), region.axes().size(), count, method, batch);
  }

 private:
  static expr::Declarations declare(const std::vector<Axis>& axes, const Texts& shapes) {
    expr::Declarations names{{}, {{"u", {}}}, {{{"half", {}}, {"1/2", {}}}}};
    for (const Axis& axis : axes) {
      (axis.is_parameter() ? names.parameters : names.axes).push_back({axis.name, {}});
    }
    for (const auto& [name, body] : shapes) names.shapes.push_back({{name, {}}, {body, {name}}});
    return names;
  }

  expr::Declarations names_;
  expr::Scope scope_;

 public:
  const Region region;
};

}  // namespace jetpinn::geometry
