#include "geometry/warps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "geometry/shares.hpp"

namespace jetpinn::geometry {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
constexpr Interval kNothing{HUGE_VAL, -HUGE_VAL};

void include(Interval& range, double x) {
  range = {std::min(range.low, x), std::max(range.high, x)};
}

void radial_normals(const Round& round, Columns points, Columns normals) {
  const double inverse = 1 / round.radius;
  for (std::size_t k = 0; k < round.axes.size(); ++k) {
    const int axis = round.axes[k];
    for (std::size_t i = 0; i < points.count; ++i) {
      normals[axis][i] = (points[axis][i] - round.centre[k]) * inverse;
    }
  }
}

/// A chain of segments, whose argument is the scaled length along it.
class Curve : public Warp {
 public:
  Curve(const std::vector<Axis>& domain, Plane plane, std::vector<Segment> segments)
      : Warp({plane[0], plane[1]}),
        segments_(std::move(segments)),
        resolution_{domain[plane[0]].resolution(), domain[plane[1]].resolution()} {
    std::vector<double> lengths;
    for (const Segment& segment : segments_) {
      lengths.push_back(std::hypot(domain[plane[0]].share(0, segment.along().x),
                                   domain[plane[1]].share(0, segment.along().y)));
      normals_.push_back(segment.normal());
    }
    shares_ = Shares(lengths);
  }

  double measure() const override { return shares_.total(); }

  void bend(Columns points, Columns normals, double* /*verdicts*/,
            Random& /*random*/) const override {
    const Plane plane = {axes()[0], axes()[1]};
    for (std::size_t i = 0; i < points.count; ++i) {
      const Shares::Spot spot = shares_.locate(points[plane[0]][i]);
      const Vec2 point = project(segments_[spot.item].at(spot.within));
      for (const int k : {0, 1}) {
        points[plane[k]][i] = point[k];
        normals[plane[k]][i] = normals_[spot.item][k];
      }
    }
  }

  void enclose(Bounds& sides, double steps) const override {
    const Interval range = sides[axes()[0]];
    sides[axes()[0]] = sides[axes()[1]] = kNothing;
    std::size_t item = shares_.locate(range.low).item;
    do {
      for (const double end : {range.low, range.high}) {
        const Vec2 point = project(segments_[item].at(shares_.within(item, end)));
        for (const int k : {0, 1}) {
          include(sides[axes()[k]], point[k] + steps * sign(normals_[item][k]) * resolution_[k]);
        }
      }
    } while (shares_.start(++item) < range.high);
  }

  /// At a vertex, if there is one.
  double divide(Interval range) const override {
    const std::size_t item = shares_.locate(range.middle()).item;
    for (const double vertex : {shares_.start(item), shares_.start(item + 1)}) {
      if (vertex > range.low && vertex < range.high) return vertex;
    }
    return range.middle();
  }

 private:
  virtual Vec2 project(Vec2 point) const { return point; }

  std::vector<Segment> segments_;
  std::vector<Vec2> normals_;
  Vec2 resolution_;
  Shares shares_;
};

/// Chords about the origin, whose points are pushed out onto the circle. That takes no sines, and
/// follows the length of the ellipse that scaling makes of it.
class CircleCurve final : public Curve {
 public:
  CircleCurve(const std::vector<Axis>& domain, Plane plane, Circle circle, Round round)
      : Curve(domain, plane, chords(circle.radius)), circle_(circle), round_(std::move(round)) {}

  void bend(Columns points, Columns normals, double* verdicts, Random& random) const override {
    Curve::bend(points, normals, verdicts, random);
    radial_normals(round_, points, normals);
  }

 private:
  static std::vector<Segment> chords(double radius) {
    constexpr int kChords = 256;  // a multiple of 4, so that the ends of each arc bound it
    std::vector<Segment> segments;
    for (int i = 0; i < kChords; ++i) {
      segments.push_back(
          {radius * direction(kTurn * i / kChords), radius * direction(kTurn * (i + 1) / kChords)});
    }
    return segments;
  }

  Vec2 project(Vec2 point) const override {
    return circle_.centre + circle_.radius / norm(point) * point;
  }

  Circle circle_;
  Round round_;
};

/// Height and longitude, in which area is even.
class Sphere final : public Warp {
 public:
  Sphere(const std::vector<Axis>& domain, Round ball) : Warp(ball.axes), ball_(std::move(ball)) {
    for (const int k : {0, 1, 2}) {
      lengths_[k] = domain[axes()[k]].high - domain[axes()[k]].low;
      resolution_[k] = domain[axes()[k]].resolution();
    }
    longest_ = std::max({lengths_[0], lengths_[1], lengths_[2]});
  }

  double measure() const override {
    return 2 * kTurn * ball_.radius / lengths_[0] * ball_.radius / lengths_[1] * longest_ /
           lengths_[2];
  }

  bool thins() const override { return lengths_[0] != lengths_[1] || lengths_[1] != lengths_[2]; }

  void bend(Columns points, Columns normals, double* verdicts, Random& random) const override {
    for (std::size_t i = 0; i < points.count; ++i) {
      const std::array<double, 3> normal = unit(points[axes()[0]][i], points[axes()[1]][i]);
      double stretch = 0;  // of area by scaling, squared
      for (const int k : {0, 1, 2}) {
        normals[axes()[k]][i] = normal[k];
        points[axes()[k]][i] = ball_.centre[k] + ball_.radius * normal[k];
        stretch += normal[k] * lengths_[k] * normal[k] * lengths_[k];
      }
      if (thins() && random.uniform() * longest_ > std::sqrt(stretch)) verdicts[i] = 0;
    }
  }

  void enclose(Bounds& sides, double steps) const override {
    const Interval heights = sides[axes()[0]];
    const Interval turns = sides[axes()[1]];
    for (const int axis : axes()) sides[axis] = kNothing;
    // Extremes lie at the ends of each range, or on the equator and the quarter turns.
    for (const double height : {0.0, 0.5, 1.0}) {
      for (const double turn : {0.0, 0.25, 0.5, 0.75, 1.0}) {
        const std::array<double, 3> normal = unit(std::clamp(height, heights.low, heights.high),
                                                  std::clamp(turn, turns.low, turns.high));
        for (const int k : {0, 1, 2}) {
          include(sides[axes()[k]], ball_.centre[k] + ball_.radius * normal[k]);
        }
      }
    }
    for (const int k : {0, 1, 2}) {
      sides[axes()[k]] = sides[axes()[k]].grown(std::fabs(steps) * resolution_[k]);
    }
  }

 private:
  static std::array<double, 3> unit(double height, double turn) {
    const Vec2 across = 2 * std::sqrt(height * (1 - height)) * direction(kTurn * turn);
    return {across.x, across.y, 2 * height - 1};
  }

  Round ball_;
  std::array<double, 3> lengths_{};
  std::array<double, 3> resolution_{};
  double longest_;
};

}  // namespace

std::shared_ptr<const Warp> ring_warp(const std::vector<Axis>& axes, Plane plane,
                                      const Ring& ring) {
  std::vector<Segment> edges;
  for (std::size_t i = 0; i < ring.size(); ++i) edges.push_back(ring.edge(i));
  return std::make_shared<Curve>(axes, plane, std::move(edges));
}

std::shared_ptr<const Warp> circle_warp(const std::vector<Axis>& axes, Plane plane, Circle circle,
                                        const Round& round) {
  return std::make_shared<CircleCurve>(axes, plane, circle, round);
}

std::shared_ptr<const Warp> sphere_warp(const std::vector<Axis>& axes, const Round& ball) {
  return std::make_shared<Sphere>(axes, ball);
}

}  // namespace jetpinn::geometry
