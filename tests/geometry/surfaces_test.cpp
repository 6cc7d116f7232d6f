#include <gtest/gtest.h>

#include <numbers>
#include <set>

#include "support.hpp"

namespace jetpinn::geometry {
namespace {

constexpr double kPi = std::numbers::pi;
const std::vector<Axis> kCentred = {{"x", -1, 1}, {"y", -1, 1}};
const char* const kEls[] = {"polygon(-1,-1, 0,-1, 0,0, 1,0, 1,1, -1,1)",
                            "polygon(-1,1, 1,1, 1,0, 0,0, 0,-1, -1,-1, -1,1)",
                            "box - rectangle(0, -1, 1, 0)",
                            "box - polygon(0,-1, 1,-1, 1,0, 0,0)",
                            "rectangle(-1, -1, 0, 1) + rectangle(0, 0, 1, 1)",
                            "rectangle(-1, -1, 0, 1) + rectangle(-1, 0, 1, 1)"};

double radius(const Point& p) { return std::hypot(p[0], p[1]); }
bool is_near(double a, double b) { return std::fabs(a - b) < 1e-12; }

/// How many points have each normal, and each offset along it.
std::map<Point, int> by_plane(const Sample& sample) {
  std::map<Point, int> counts;
  for (std::size_t i = 0; i < sample.points.size(); ++i) {
    const Point& n = sample.normals[i];
    ++counts[{n[0], n[1], n[0] * sample.points[i][0] + n[1] * sample.points[i][1]}];
  }
  return counts;
}

void expect_planes(const Sample& sample, const std::map<Point, int>& expected) {
  std::map<Point, int> counts = by_plane(sample);
  EXPECT_EQ(counts.size(), expected.size());
  for (const auto& entry : expected) EXPECT_NEAR(counts[entry.first], entry.second, 2);
}

TEST(Surfaces, EveryEdgeOfAnElHasItsNormalAndShare) {
  for (const char* text : kEls) {
    SCOPED_TRACE(text);
    World world(kCentred, text);
    expect_planes(world.sample("boundary", 800), {{{-1, 0, 1}, 200},
                                                  {{0, 1, 1}, 200},
                                                  {{1, 0, 1}, 100},
                                                  {{0, -1, 1}, 100},
                                                  {{1, 0, 0}, 100},
                                                  {{0, -1, 0}, 100}});
    expect_planes(world.sample("boundary and x = 0", 64), {{{1, 0, 0}, 64}});
    expect_planes(world.sample("boundary and y < 0 and x > -1", 64),
                  {{{1, 0, 0}, 32}, {{0, -1, 1}, 32}});
    expect_planes(world.sample("boundary and normal(y) < 0", 64),
                  {{{0, -1, 0}, 32}, {{0, -1, 1}, 32}});
  }
}

TEST(Surfaces, SlicesKeepToTheClosedRegion) {
  const Predicate is_upper = [](const Point& p) { return p[1] > 0; };
  for (const char* text : kEls) {
    SCOPED_TRACE(text);
    World world(kCentred, text);
    EXPECT_EQ(count_of(world.sample("x = 1", 64).points, is_upper), 64);
    EXPECT_TRUE(world.place("x = 1").has_normals());
    EXPECT_NEAR(count_of(world.sample("x = 0", 64).points, is_upper), 32, 1);
    EXPECT_FALSE(world.place("x = 0").has_normals());
    EXPECT_NEAR(count_of(world.sample("boundary or x = 0", 900).points,
                         [](const Point& p) { return p[0] == 0; }),
                200, 2);
    EXPECT_EQ(world.place("x = 0 and y = 0").cell_count(), 1U);
    EXPECT_EQ(world.place("boundary and x = 0.5").cell_count(), 2U);
    for (const Point& p : {Point{0, 0}, {1, 0}, {0, -1}, {0.5, -1e-8}, {1 + 1e-8, 1}}) {
      EXPECT_TRUE(world.region.contains(p)) << p[0] << ", " << p[1];
    }
    for (const Point& p : {Point{1, -0.5}, {1, -1}, {0.5, -1}, {0.5, -1e-5}, {NAN, 0.5}}) {
      EXPECT_FALSE(world.region.contains(p)) << p[0] << ", " << p[1];
    }
  }
}

TEST(Surfaces, ASliceCrossesACurveAtPoints) {
  const Sample poles = World(kCentred, "disk(0, 0, 1)").sample("boundary and x = 0.6", 2);
  EXPECT_EQ(poles.points, (std::vector<Point>{{0.6, -0.8}, {0.6, 0.8}}));
  EXPECT_EQ(poles.normals, poles.points);
  EXPECT_EQ(World(kCentred, "disk(0, 0, 1)").place("boundary and x = 0").cell_count(), 2U);
  World triangle(kSquare, "polygon(0,0, 1,0, 0,1)");
  EXPECT_EQ(triangle.place("boundary and x = 1").cell_count(), 1U);
  EXPECT_EQ(triangle.sample("x = 1 and y = 0", 1).points, (std::vector<Point>{{1, 0}}));

  const Sample rim = World(kCube, "ball(0.5, 0.5, 0.5, 0.5)").sample("boundary and z = 0.8", 16);
  EXPECT_EQ(count_of(rim.normals, [](const Point& n) { return is_near(radius(n), 0.8); }), 16);
  EXPECT_EQ(count_of(rim.normals, [](const Point& n) { return is_near(n[2], 0.6); }), 16);
}

TEST(Surfaces, NormalsLeaveTheRegionOrElseTheShape) {
  World world(
      kCentred, "outer - hole",
      {{"hole", "disk(0, 0, 1/4)"}, {"core", "disk(0, 0, half)"}, {"outer", "disk(0,0,1)"}});
  const std::vector<std::pair<std::string, double>> cases = {
      {"hole", -0.25},
      {"core", 0.5},
      {"outer", 1},
      {"disk(0, 0, 0.75)", 0.75},
      {"boundary and hole", -0.25},
      {"boundary and inside(hole)", -0.25},
      {"boundary and not inside(hole)", 1},
      {"boundary and not (inside(hole) or inside(core))", 1},
      {"(outer - core) and x^2 + y^2 < 0.3", -0.5},
  };
  for (const auto& [text, signed_radius] : cases) {
    const Sample sample = world.sample(text, 32);
    for (std::size_t i = 0; i < 64; ++i) {
      ASSERT_NEAR(signed_radius * sample.normals[i / 2][i % 2], sample.points[i / 2][i % 2], 1e-12)
          << text;
    }
  }
  EXPECT_NEAR(count_of(world.sample("boundary or hole or core", 700).points,
                       [](const Point& p) { return radius(p) < 0.3; }),
              100, 2);
}

TEST(Surfaces, ASharedEdgeIsNotBoundaryAndCountsOnce) {
  const Texts halves = {{"left", "rectangle(0, 0, 0.1*3, half)"},
                        {"right", "polygon(0.3,0, 1,0, 1,half, 0.3,half)"}};
  const Predicate on_seam = [](const Point& p) { return is_near(p[0], 0.3); };
  World world(kSquare, "left + right", halves);
  EXPECT_EQ(count_of(world.sample("boundary", 3000).points, on_seam), 0);
  EXPECT_NEAR(count_of(world.sample("left or right", 700).points, on_seam), 100, 2);
  expect_planes(world.sample("right and left and normal(x) < 0", 8), {{{-1, 0, -0.3}, 8}});
  EXPECT_EQ(world.region.corners().size(), 4U);

  World wedges(kSquare, "polygon(0.1,0.1, 0.9,0.2, 0.8,0.9) + polygon(0.1,0.1, 0.8,0.9, 0.1,0.8)");
  const Predicate on_diagonal = [](const Point& p) {
    return std::fabs(0.8 * (p[0] - 0.1) - 0.7 * (p[1] - 0.1)) < 1e-7;
  };
  EXPECT_EQ(count_of(wedges.sample("boundary", 3000).points, on_diagonal), 0);
}

TEST(Surfaces, SmallPartsAreNeverLost) {
  const Texts shapes = {{"speck", "disk(0.7, 0.7, 1e-5)"}};
  const Predicate at_speck = [](const Point& p) {
    return std::hypot(p[0] - 0.7, p[1] - 0.7) < 2e-5;
  };
  for (const Method method : kMethods) {
    World plate(kSquare, "box - speck", shapes);
    EXPECT_EQ(count_of(plate.sample("speck", 64, method).points, at_speck), 64);
    EXPECT_NEAR(count_of(plate.sample("boundary", 256, method).points, at_speck), 4, 1);
    World island(kSquare, "disk(0.3, 0.3, 0.2) + speck", shapes);
    EXPECT_NEAR(count_of(island.sample("interior", 256, method).points, at_speck), 4, 1);
    World whole(kSquare, "box", shapes);
    EXPECT_EQ(count_of(whole.sample("interior and inside(speck)", 64, method).points, at_speck),
              64);
  }
}

TEST(Surfaces, OverlappingTestsCountOnce) {
  World world(kSquare, "box",
              {{"a", "rectangle(0, 0, 0.5, 1)"}, {"b", "rectangle(0.25, 0, 0.75, 1)"}});
  for (const char* text :
       {"interior and (inside(a) or inside(b))", "interior and (x^2 < 0.25 or inside(b))"}) {
    EXPECT_NEAR(count_of(world.sample(text, 900).points, [](const Point& p) { return p[0] > 0.5; }),
                300, 3);
  }
}

TEST(Surfaces, ThinRegionsAreSampledEvenly) {
  const std::vector<std::tuple<std::vector<Axis>, std::string, Predicate>> cases = {
      {kCentred, "disk(0, 0, 1) - disk(0, 0, 1 - 1e-6)",
       [](const Point& p) { return radius(p) <= 1 && radius(p) >= 1 - 1e-6; }},
      {kCentred, "polygon(-1,-1, 1,1, 1,1 + 1e-6, -1,-1 + 1e-6)",
       [](const Point& p) { return p[1] >= p[0] && p[1] <= p[0] + 1e-6; }},
      {kCentred, "box - rectangle(-1, -1 + 1e-7, 1, 1)",
       [](const Point& p) { return p[1] <= -1 + 1e-7; }},
      {{{"x", -1, 1}, {"y", -1, 1}, {"z", -1, 1}},
       "ball(0, 0, 0, 1) - ball(0, 0, 0, 0.9999)",
       [](const Point& p) { return std::fabs(std::hypot(p[0], p[1], p[2]) - 0.99995) <= 5e-5; }},
  };
  for (const auto& [axes, text, holds] : cases) {
    const std::vector<Point> points = World(axes, text).sample("interior", 400).points;
    EXPECT_EQ(count_of(points, holds), 400) << text;
    EXPECT_NEAR(count_of(points, [](const Point& p) { return p[0] < 0; }), 200, 30) << text;
  }
}

TEST(Surfaces, CurvesAreEvenInTheScaledCoordinates) {
  // Scaling flattens these to a line and a disk, which their points then cover evenly.
  const Sample circle = World({{"x", -1, 1}, {"y", -1e3, 1e3}}).sample("disk(0, 0, 1)", 1000);
  EXPECT_NEAR(count_of(circle.points, [](const Point& p) { return p[0] > 0.5; }), 250, 3);
  const Sample sphere =
      World({{"x", -1, 1}, {"y", -1, 1}, {"z", -1e3, 1e3}}).sample("ball(0, 0, 0, 1)", 4000);
  EXPECT_NEAR(count_of(sphere.points, [](const Point& p) { return radius(p) < 0.5; }), 1000, 80);
}

TEST(Surfaces, ShapesExtendAlongTimeAndFurtherAxes) {
  World world({{"t", 0, 9}, {"x", 0, 1}, {"y", 0, 1}, {"z", 0, 1}}, "disk(half, half, half)");
  const Sample boundary = world.sample("boundary", 3000);
  const double lids = 2 * kPi / 4;
  EXPECT_NEAR(count_of(boundary.normals, [](const Point& n) { return std::fabs(n[3]) == 1; }),
              3000 * lids / (lids + kPi), 10);
  EXPECT_EQ(count_of(boundary.normals, [](const Point& n) { return n[0] == 0; }), 3000);
  EXPECT_NEAR(count_of(boundary.points, [](const Point& p) { return p[0] < 3; }), 1000, 15);
  EXPECT_EQ(world.place("t = 0").dimension(), 3);
  EXPECT_EQ(world.place("t = 0 and boundary and z = 0.5").dimension(), 1);
}

TEST(Surfaces, BatchesShareNoPoints) {
  World world(kCentred, "disk(0, 0, 1) - rectangle(0, 0, 1, 1)");
  for (const char* text : {"interior", "boundary"}) {
    const Place place = world.place(text);
    std::set<Point> seen;
    for (int batch = 0; batch < 20; ++batch) {
      for (const Point& p : sample_of(place, 2, 64, Method::Sobol, batch).points) seen.insert(p);
    }
    EXPECT_EQ(seen.size(), 20U * 64);
  }
}

}  // namespace
}  // namespace jetpinn::geometry
