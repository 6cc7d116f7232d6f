#include "geometry/place.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

namespace jetpinn::geometry {
namespace {

using Point = std::vector<double>;
using Predicate = std::function<bool(const Point&)>;

const std::vector<Axis> kPlane = {{"x", 0, 0.3}, {"y", -100, 100}};
const std::vector<Axis> kSquare = {{"x", 0, 1}, {"y", 0, 1}};
const std::vector<Axis> kRod = {{"x", -1, 1}, {"t", 0, 2}};
constexpr Method kMethods[] = {Method::Random, Method::LatinHypercube, Method::Sobol};

Place make_place(const std::vector<Axis>& axes, const std::string& text) {
  expr::Declarations declarations;
  for (const Axis& axis : axes) declarations.axes.push_back({axis.name, {}});
  expr::Scope scope(declarations);
  return {scope, Region(Shapes(scope, axes)), {text, {"test"}}};
}

std::vector<Point> sample(const std::vector<Axis>& axes, const std::string& text, std::size_t count,
                          Method method = Method::Sobol, int batch = 0) {
  std::vector<double> columns(axes.size() * count, NAN);
  Random random(1, 0, batch);
  make_place(axes, text).sample(method, random, count, columns.data());
  std::vector<Point> points(count);
  for (std::size_t i = 0; i < columns.size(); ++i) points[i % count].push_back(columns[i]);
  return points;
}

double count_of(const std::vector<Point>& points, const Predicate& predicate) {
  return static_cast<double>(std::count_if(points.begin(), points.end(), predicate));
}

TEST(Place, PointsLieInThePlace) {
  const std::vector<std::pair<std::string, Predicate>> cases = {
      {"interior", [](const Point& p) { return p[0] > 0 && p[0] < 0.3 && std::fabs(p[1]) < 100; }},
      {"box", [](const Point& p) { return p[0] == 0 || p[0] == 0.3 || std::fabs(p[1]) == 100; }},
      {"x = 0.1", [](const Point& p) { return p[0] == 0.1; }},
      {"x = 0.1*3", [](const Point& p) { return p[0] == 0.3; }},
      {"boundary and x = 0.1*3",
       [](const Point& p) { return p[0] == 0.3 && std::fabs(p[1]) < 100; }},
      {"boundary and x < 0.1*3", [](const Point& p) { return p[0] < 0.3; }},
      {"boundary and y <= -100", [](const Point& p) { return p[1] == -100; }},
      {"x = 0.1 and y = 7", [](const Point& p) { return p[0] == 0.1 && p[1] == 7; }},
      {"(x = 0 or x = 0.2) and y > 0",
       [](const Point& p) { return (p[0] == 0 || p[0] == 0.2) && p[1] > 0; }},
      {"x = 0 and (y + 1) > 2 and (y < 2 or y > 99)",
       [](const Point& p) { return p[1] > 1 && (p[1] < 2 || p[1] > 99); }},
      {"interior and not x > 0.1", [](const Point& p) { return p[0] <= 0.1; }},
      {"interior and y > 5 and y < 5 + 1e-8",
       [](const Point& p) { return p[1] >= 5 && p[1] <= 5 + 1e-8; }},
      {"interior and abs(y) < 0.1", [](const Point& p) { return std::fabs(p[1]) < 0.1; }},
  };
  for (const auto& [text, holds] : cases) {
    for (const Method method : kMethods)
      EXPECT_EQ(count_of(sample(kPlane, text, 301, method), holds), 301) << text;
  }
}

TEST(Place, FacesShareThePointsByScaledMeasure) {
  for (const Method method : kMethods) {
    const std::vector<Point> points = sample(kPlane, "boundary or x = 0", 512, method);
    EXPECT_EQ(count_of(points, [](const Point& p) { return p[0] == 0; }), 128);
    EXPECT_EQ(count_of(points, [](const Point& p) { return p[0] == 0.3; }), 128);
    EXPECT_EQ(count_of(points, [](const Point& p) { return p[1] == 100; }), 128);
    EXPECT_EQ(count_of(points, [](const Point& p) { return p[1] == -100; }), 128);
  }
  const auto on_left = [](const Point& p) { return p[0] == 0; };
  EXPECT_EQ(count_of(sample(kSquare, "x = 0 or x = 1 and y < 0.25", 100), on_left), 80);
  EXPECT_NEAR(count_of(sample(kSquare, "x = 0 or x = 1 and y^2 < 1/16", 1000), on_left), 800, 2);
}

TEST(Place, OnePointVisitsEveryFaceInTurn) {
  double on_top = 0;
  for (int batch = 0; batch < 1000; ++batch) {
    on_top += count_of(sample(kSquare, "boundary", 1, Method::Sobol, batch),
                       [](const Point& p) { return p[1] == 1; });
  }
  EXPECT_NEAR(on_top, 250, 50);
}

TEST(Place, TheBoundaryIsSpatial) {
  const auto at_an_end = [](const Point& p) {
    return std::fabs(p[0]) == 1 && p[1] > 0 && p[1] < 2;
  };
  EXPECT_EQ(count_of(sample(kRod, "boundary", 64), at_an_end), 64);
  EXPECT_EQ(sample(kRod, "boundary and t = 0", 2), (std::vector<Point>{{-1, 0}, {1, 0}}));
  EXPECT_EQ(sample({{"x", 2, 5}}, "boundary", 2), (std::vector<Point>{{2}, {5}}));
  EXPECT_EQ(make_place({{"x", 2, 5}}, "boundary and x > 3").cell_count(), 1U);
}

TEST(Place, FilteredPointsAreUniform) {
  for (const Method method : kMethods) {
    const std::vector<Point> points = sample(kSquare, "interior and x^2 + y^2 < 1", 20'000, method);
    const auto near = [](const Point& p) { return std::hypot(p[0], p[1]) < 0.5; };
    EXPECT_NEAR(count_of(points, near), 5000, 250);
    EXPECT_EQ(std::set<Point>(points.begin(), points.end()).size(), points.size());
  }
}

TEST(Place, LatinHypercubeAndSobolFillEveryStratum) {
  constexpr int kCount = 256;
  std::vector<Axis> axes;
  for (int i = 0; i < expr::kMaxAxes; ++i) axes.push_back({"x" + std::to_string(i), 0, 1});
  for (const Method method : {Method::LatinHypercube, Method::Sobol}) {
    const std::vector<Point> points = sample(axes, "interior", kCount, method);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      std::set<double> strata;
      for (const Point& point : points) strata.insert(std::floor(point[axis] * kCount));
      EXPECT_EQ(strata.size(), kCount);
    }
    EXPECT_NEAR(count_of(points, [](const Point& p) { return p[0] < 0.5 && p[1] < 0.5; }), 64, 16);
  }
  std::set<Point> squares;
  for (const Point& p : sample(kSquare, "interior", kCount))
    squares.insert({std::floor(16 * p[0]), std::floor(16 * p[1])});
  EXPECT_EQ(squares.size(), kCount);
}

TEST(Place, BatchesShareNoPoints) {
  for (const Method method : kMethods) {
    std::set<Point> seen;
    for (int batch = 0; batch < 200; ++batch) {
      for (const Point& point : sample({{"x", 0, 1}}, "interior", 64, method, batch))
        seen.insert(point);
    }
    EXPECT_EQ(seen.size(), 200U * 64);
  }
}

}  // namespace
}  // namespace jetpinn::geometry
