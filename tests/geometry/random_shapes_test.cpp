// Random shapes against membership tests that share no code with the library.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numbers>

#include "geometry/ring.hpp"
#include "support.hpp"

namespace jetpinn::geometry {
namespace {

struct Solid {
  std::string text;
  Predicate contains;
};

bool in_polygon(const Point& numbers, const Point& p) {
  bool inside = false;
  for (std::size_t i = 0, j = numbers.size() - 2; i < numbers.size(); j = i, i += 2) {
    const double share = (p[1] - numbers[i + 1]) / (numbers[j + 1] - numbers[i + 1]);
    if (share > 0 && share < 1 && p[0] < numbers[i] + share * (numbers[j] - numbers[i])) {
      inside = !inside;
    }
  }
  return inside;
}

class Generator {
 public:
  /// On a grid, many surfaces coincide or touch.
  Generator(int seed, std::size_t dimension, bool on_grid)
      : random_(seed, dimension, 0), dimension_(dimension), on_grid_(on_grid) {}

  Solid shape(int operations) {
    Solid a = primitive();
    if (operations == 0) return a;
    const Solid b = shape(operations - 1);
    const char sign = "++--*"[random_.bits() % 5];
    return {fmt::format("({} {} {})", b.text, sign, a.text), [=](const Point& p) {
              if (sign == '+') return b.contains(p) || a.contains(p);
              return b.contains(p) && a.contains(p) == (sign == '*');
            }};
  }

 private:
  double number(double low, double high) {
    const double x = low + random_.uniform() * (high - low);
    return on_grid_ ? std::round(x * 8) / 8 : x;
  }

  Solid primitive() {
    const std::size_t own = random_.bits() % 3 == 0 ? 2 : dimension_;
    const std::uint64_t kind = random_.bits() % 3;
    if (kind == 0) return block(own);
    return kind == 1 ? round(own) : star();
  }

  Solid block(std::size_t own) {
    Point numbers(2 * own);
    for (std::size_t k = 0; k < own; ++k) {
      numbers[k] = number(-0.1, 0.5);
      numbers[own + k] = numbers[k] + number(0.2, 0.7);
    }
    return {fmt::format("{}({})", own == 2 ? "rectangle" : "cuboid", fmt::join(numbers, ", ")),
            [=](const Point& p) {
              for (std::size_t k = 0; k < own; ++k) {
                if (p[k] < numbers[k] || p[k] > numbers[own + k]) return false;
              }
              return true;
            }};
  }

  Solid round(std::size_t own) {
    Point numbers;
    for (std::size_t k = 0; k < own; ++k) numbers.push_back(number(0.2, 0.8));
    numbers.push_back(number(0.15, 0.5));
    return {fmt::format("{}({})", own == 2 ? "disk" : "ball", fmt::join(numbers, ", ")),
            [=](const Point& p) {
              return std::hypot(p[0] - numbers[0], p[1] - numbers[1],
                                own == 3 ? p[2] - numbers[2] : 0) < numbers.back();
            }};
  }

  Solid star() {
    const double winding = random_.bits() % 2 == 0 ? 1 : -1;
    const Point centre = {number(0.3, 0.7), number(0.3, 0.7)};
    Point numbers;
    for (int i = 0; i < 8; ++i) {
      const double angle = winding * i * std::numbers::pi / 4;
      const double radius = number(0.1, 0.45);
      numbers.push_back(centre[0] + radius * std::round(std::cos(angle)));
      numbers.push_back(centre[1] + radius * std::round(std::sin(angle)));
    }
    return {fmt::format("polygon({})", fmt::join(numbers, ", ")),
            [=](const Point& p) { return in_polygon(numbers, p); }};
  }

  Random random_;
  std::size_t dimension_;
  bool on_grid_;
};

Point moved(Point p, const Point& normal, double distance) {
  for (std::size_t k = 0; k < p.size(); ++k) p[k] += distance * normal[k];
  return p;
}

/// The points of an even cover of the box that `contains` takes.
std::vector<Point> cover(const std::vector<Axis>& axes, const Predicate& contains) {
  static const std::vector<Point> covers[] = {World(kSquare).sample("interior", 8192).points,
                                              World(kCube).sample("interior", 8192).points};
  const std::vector<Point>& all = covers[axes.size() - 2];
  std::vector<Point> points;
  std::copy_if(all.begin(), all.end(), std::back_inserter(points), contains);
  return points;
}

double mean_along(const std::vector<Point>& points, std::size_t axis) {
  double sum = 0;
  for (const Point& p : points) sum += p[axis];
  return sum / static_cast<double>(points.size());
}

/// By the divergence theorem, a boundary that is covered evenly, once and with outward normals
/// gives the region's centroid.
void expect_even_boundary(const Sample& boundary, const std::vector<Point>& expected) {
  for (std::size_t k = 0; k < expected.front().size(); ++k) {
    const double centroid = mean_along(expected, k);
    double volume = 0;
    double moment = 0;
    for (std::size_t i = 0; i < boundary.points.size(); ++i) {
      const double x = boundary.points[i][k] - centroid;
      volume += x * boundary.normals[i][k];
      moment += x * x / 2 * boundary.normals[i][k];
    }
    EXPECT_NEAR(mean_along(boundary.normals, k), 0, 0.01);
    EXPECT_NEAR(moment / volume, 0, 0.02);
  }
}

void expect_true_to(const std::vector<Axis>& axes, const Solid& solid, Method method,
                    int& checked) {
  SCOPED_TRACE(solid.text);
  const Predicate contains = [&](const Point& p) {
    return std::all_of(p.begin(), p.end(), [](double x) { return x > 0 && x < 1; }) &&
           solid.contains(p);
  };
  const std::vector<Point> expected = cover(axes, contains);
  if (expected.size() < 400) return;
  ++checked;
  World world(axes, solid.text);
  const Predicate in_region = [&](const Point& p) { return world.region.contains(p); };
  EXPECT_EQ(cover(axes, in_region), expected);

  const std::vector<Point> points = world.sample("interior", 1024, method).points;
  EXPECT_EQ(count_of(points, contains), 1024);
  for (std::size_t k = 0; k < axes.size(); ++k) {
    EXPECT_NEAR(mean_along(points, k), mean_along(expected, k), 0.03);
  }

  const Sample boundary = world.sample("boundary", 2048);
  EXPECT_EQ(count_of(boundary.points, in_region), 2048);
  for (std::size_t i = 0; i < boundary.points.size(); ++i) {
    const Point& n = boundary.normals[i];
    ASSERT_NEAR(std::hypot(n[0], n[1], n.size() == 3 ? n[2] : 0), 1, 1e-12);
    ASSERT_TRUE(contains(moved(boundary.points[i], n, -1e-10)));
    ASSERT_FALSE(contains(moved(boundary.points[i], n, 1e-10)));
  }
  expect_even_boundary(boundary, expected);
}

TEST(RandomShapes, PointsNormalsAndMeasuresAreRight) {
  int checked = 0;
  for (int seed = 0; seed < 24; ++seed) {
    for (const std::vector<Axis>& axes : {kSquare, kCube}) {
      Generator generator(seed, axes.size(), seed % 2 == 0);
      expect_true_to(axes, generator.shape(1 + seed / 2 % 4), kMethods[seed % 3], checked);
    }
  }
  EXPECT_GT(checked, 24);
}

/// Exact for small whole numbers.
bool meets_itself(const Ring& ring) {
  const auto holds = [](const Segment& edge, Vec2 p) {
    return edge.side(p) == 0 && dot(p - edge.from, p - edge.to) <= 0;
  };
  for (std::size_t i = 0; i < ring.size(); ++i) {
    const Segment a = ring.edge(i);
    for (std::size_t j = 0; j < ring.size(); ++j) {
      const Segment b = ring.edge(j);
      if (j != i && j != (i + 1) % ring.size() && holds(a, b.from)) return true;
      if (a.side(b.from) * a.side(b.to) < 0 && b.side(a.from) * b.side(a.to) < 0) return true;
    }
  }
  return false;
}

TEST(RandomShapes, TheSweepFindsEveryCrossing) {
  Random random(3, 0, 0);
  int simple = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::vector<Vec2> vertices(3 + trial % 5);
    for (Vec2& v : vertices)
      v = {std::floor(5 * random.uniform()), std::floor(5 * random.uniform())};
    const Ring ring(vertices);
    ASSERT_EQ(ring.find_crossing().has_value(), meets_itself(ring)) << trial;
    simple += !meets_itself(ring);
  }
  EXPECT_GT(simple, 2000);
}

}  // namespace
}  // namespace jetpinn::geometry
