#include "geometry/place.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "jetpinn/error.hpp"
#include "support.hpp"

namespace jetpinn::geometry {
namespace {

const std::vector<Axis> kPlane = {{"x", 0, 0.3}, {"y", -100, 100}};
const std::vector<Axis> kRod = {{"x", -1, 1}, {"t", 0, 2}};

std::vector<Point> sample(const std::vector<Axis>& axes, const std::string& text, std::size_t count,
                          Method method = Method::Sobol, int batch = 0) {
  return World(axes).sample(text, count, method, batch).points;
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
  EXPECT_EQ(World({{"x", 2, 5}}).place("boundary and x > 3").cell_count(), 1U);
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

TEST(Place, FacesAndEndsHaveNormals) {
  EXPECT_EQ(World({{"x", 2, 5}}).sample("boundary", 2).normals, (std::vector<Point>{{-1}, {1}}));
  EXPECT_EQ(World(kRod).sample("t = 0 and boundary", 2).normals,
            (std::vector<Point>{{-1, 0}, {1, 0}}));
  EXPECT_EQ(World(kSquare).sample("x = 1 and y = 0.5", 1).normals, (std::vector<Point>{{1, 0}}));
  EXPECT_EQ(World(kSquare).sample("y = 0", 1).normals, (std::vector<Point>{{0, -1}}));
  for (const char* text : {"interior", "x = 0.5", "x = 1 and y = 1", "x = 0 or x = 0.5"}) {
    EXPECT_FALSE(World(kSquare).place(text).has_normals()) << text;
  }
  EXPECT_FALSE(World(kRod).place("t = 0").has_normals());
}

TEST(Place, PeriodicFacesAndParametersAreNotBoundary) {
  std::vector<Axis> axes = kSquare;
  axes[0].periodic = true;
  axes.push_back({"mu", 1e-4, 1, Axis::Kind::Parameter, true});
  for (const char* region : {"box", "polygon(0,0, 1,0, 1,1, 0,1)", "rectangle(0, 0, 1, 0.5)"}) {
    World world(axes, region);
    const Sample walls = world.sample("boundary", 512);
    EXPECT_EQ(count_of(walls.normals, [](const Point& n) { return std::fabs(n[1]) == 1; }), 512);
    EXPECT_EQ(count_of(walls.points, [](const Point& p) { return p[2] > 1e-4 && p[2] < 1; }), 512);
    EXPECT_NEAR(count_of(walls.points, [](const Point& p) { return p[2] < 1e-3; }), 128, 4);
    EXPECT_EQ(world.sample("x = 0", 1).normals, (std::vector<Point>{{-1, 0, 0}}));
    EXPECT_TRUE(world.region.corners().empty());
  }
  EXPECT_EQ(World(axes).place("box").cell_count(), 4U);
  EXPECT_DOUBLE_EQ(axes[2].physical(0.5), 0.1);
  EXPECT_DOUBLE_EQ(axes[2].scaled(0.1), 0.5);
}

TEST(Place, RoundingDoesNotDecideATestAlongASurface) {
  const std::vector<Axis> axes = {{"x", -1, 1}, {"y", -1, 1}};
  World ring(axes, "disk(0, 0, 1) - disk(0, 0, 0.5)");
  const auto is_inner = [](const Point& p) { return std::hypot(p[0], p[1]) < 0.6; };
  for (const char* test : {"x^2 + y^2 < 1", "sqrt(x^2 + y^2) - 1 < 0", "x^2 + y^2 <= 0.25"}) {
    const std::string text = std::string("boundary and ") + test;
    EXPECT_EQ(count_of(ring.sample(text, 256).points, is_inner), 256) << test;
    EXPECT_NEAR(ring.place(text).measure(), ring.place("disk(0, 0, 0.5)").measure(), 1e-9) << test;
  }
  World wedge(kSquare, "polygon(0,0, 0.9,0, 0,0.3)");
  EXPECT_NEAR(wedge.place("boundary and x + 3*y < 0.9").measure(), 1.2, 1e-6);
  EXPECT_NEAR(wedge.place("boundary and sqrt(x) < 2").measure(), 1.2 + std::hypot(0.9, 0.3), 1e-6);
}

TEST(Place, PinsTheCornerWhereShapesMeet) {
  const std::string both = "rectangle(0, 0, 0.5, 1) + rectangle(0, 0, 1, 0.5)";
  World world(kSquare, both);
  EXPECT_EQ(world.sample("boundary and x = 0.5 and y = 0.5", 1).points,
            (std::vector<Point>{{0.5, 0.5}}));
  EXPECT_FALSE(world.place("boundary and x = 0.5 and y = 0.5").has_normals());
  EXPECT_THROW(world.place("boundary and x = 0.5 and y = 0.25"), InputError);
  EXPECT_THROW(world.place("boundary and x = 0.75 and y = 0.75"), InputError);
  EXPECT_EQ(World(kCube, both).place("boundary and x = 0.5 and y = 0.5").dimension(), 1);
  World step(kCube, "cuboid(0, 0, 0, 0.5, 1, 0.6) + cuboid(0, 0, 0, 1, 0.5, 0.6)");
  EXPECT_NEAR(step.place("boundary and x = 0.5 and y = 0.5").measure(), 0.6, 0.01);
  World ball(kCube, "ball(0.5, 0.5, 0.5, 0.4)");
  EXPECT_EQ(ball.place("boundary and x = 0.6 and y = 0.5").cell_count(), 2U);
  EXPECT_EQ(
      World(kSquare, "box", {{"ell", both}}).place("ell and x = 0.5 and y = 0.5").cell_count(), 1U);
}

TEST(Place, ASmallPieceGetsPointsOrIsRefused) {
  World world(kSquare);
  const auto is_right = [](const Point& p) { return p[0] == 1; };
  EXPECT_EQ(count_of(world.sample("x = 0 or x = 1 and y < 1e-5", 256).points, is_right), 4);
  EXPECT_THROW(world.place("x = 0 or x = 1 and abs(y - 0.3) < 1e-12"), InputError);
}

TEST(Place, KnowsWhereItIsInTime) {
  World world(kRod);
  EXPECT_TRUE(world.place("interior and x > 0").is_interior());
  EXPECT_FALSE(world.place("t = 0").is_interior());
  EXPECT_FALSE(world.place("boundary").is_pinned_in_time());
  EXPECT_FALSE(world.place("boundary or t = 0").is_pinned_in_time());
  EXPECT_TRUE(world.place("t = 2 or t = 0").is_pinned_in_time());
  EXPECT_EQ(world.place("t = 2 or t = 0").times(), (std::vector{0.0, 2.0}));
}

TEST(Place, KeepsToItsWindow) {
  World world(kRod);
  const Timing late{Interval{0.3, 2}};
  EXPECT_TRUE(world.place("t = 0", late).empty());
  EXPECT_TRUE(world.place("boundary and t < 0.2", late).empty());
  EXPECT_EQ(world.place("t = 0.1*3", late).times(), std::vector{0.3});
  EXPECT_EQ(count_of(sample_of(world.place("boundary and t < 1", late), 2, 64).points,
                     [](const Point& p) { return p[1] > 0.3 && p[1] < 1; }),
            64);
}

TEST(Place, DiscreteTimeIsNotSampled) {
  World world(kRod);
  const Timing stages{Interval{1, 2}, true};
  const Place ends = world.place("boundary", stages);
  EXPECT_EQ(ends.dimension(), 0);
  EXPECT_FALSE(ends.is_pinned_in_time());
  EXPECT_EQ(sample_of(ends, 2, 2).points, (std::vector<Point>{{-1, 1}, {1, 1}}));
  EXPECT_TRUE(world.place("interior", stages).is_interior());
  EXPECT_FALSE(world.place("t = 1", stages).is_interior());
  EXPECT_TRUE(world.place("t = 1", stages).is_pinned_in_time());
  EXPECT_THROW(world.place("boundary and t > 1.5", stages), InputError);
  EXPECT_THROW(world.place("t = 2 or interior", stages), InputError);
}

}  // namespace
}  // namespace jetpinn::geometry
