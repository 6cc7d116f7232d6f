#pragma once

#include <array>
#include <cmath>

namespace jetpinn::geometry {

/// Two axes.
using Plane = std::array<int, 2>;

struct Vec2 {
  double x = 0;
  double y = 0;

  double operator[](int i) const { return i == 0 ? x : y; }
  friend auto operator<=>(const Vec2&, const Vec2&) = default;
};

inline Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
inline Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
inline Vec2 operator*(double factor, Vec2 a) { return {factor * a.x, factor * a.y}; }
inline double dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
inline double cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }
inline double norm(Vec2 a) { return std::sqrt(dot(a, a)); }
inline Vec2 direction(double angle) { return {std::cos(angle), std::sin(angle)}; }
inline Vec2 turned_right(Vec2 a) { return {a.y, -a.x}; }
inline double sign(double x) { return (x > 0) - (x < 0); }

struct Segment {
  Vec2 from;
  Vec2 to;

  Vec2 along() const { return to - from; }
  Vec2 at(double share) const { return from + share * along(); }
  /// Outward, on an outline that runs anticlockwise.
  Vec2 normal() const { return 1 / norm(along()) * turned_right(along()); }
  /// Positive to the left of the segment.
  double side(Vec2 point) const { return cross(along(), point - from); }
};

struct Circle {
  Vec2 centre;
  double radius = 0;
};

}  // namespace jetpinn::geometry
