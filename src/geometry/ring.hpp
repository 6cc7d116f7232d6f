#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "geometry/plane.hpp"

namespace jetpinn::geometry {

struct Rectangle {
  Vec2 low;
  Vec2 high;

  static Rectangle around(const Segment& segment);
  Rectangle grown(Vec2 margin) const { return {low - margin, high + margin}; }
  bool meets(const Rectangle& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
           other.low.y <= high.y;
  }
};

/// A closed chain of edges. Edge i starts at vertex i.
class Ring {
 public:
  explicit Ring(std::vector<Vec2> vertices);

  std::size_t size() const { return vertices_.size(); }
  Segment edge(std::size_t i) const { return {vertices_[i], vertices_[(i + 1) % size()]}; }
  const Rectangle& bounds() const { return tree_[1]; }

  /// Offers the edges whose bounds meet `area` until `accept` takes one.
  bool any_edge_near(const Rectangle& area,
                     const std::function<bool(const Segment&)>& accept) const {
    return search(1, area, accept);
  }

  /// Two edges that cross, touch or overlap, if there are any. Takes O(n log n) time.
  std::optional<std::pair<std::size_t, std::size_t>> find_crossing() const;

 private:
  bool search(std::size_t node, const Rectangle& area,
              const std::function<bool(const Segment&)>& accept) const;

  std::vector<Vec2> vertices_;
  std::vector<Rectangle> tree_;  // node i encloses 2i and 2i + 1; node size() + i is edge i
};

/// Tells whether a point is within a ring that does not cross itself, in O(log² n) time.
class RingInterior {
 public:
  explicit RingInterior(const Ring& ring);

  bool contains(Vec2 point) const;

 private:
  struct Line {
    Vec2 through;
    double run;  // in x, for each unit of y

    double x_at(double y) const { return through.x + run * (y - through.y); }
  };

  // A binary tree over the slabs between the vertices' heights. Each node lists, from left to
  // right, the edges that span all its slabs but not all its parent's.
  std::vector<double> heights_;
  std::size_t first_slab_;           // the node of the lowest
  std::vector<std::size_t> starts_;  // by node, in `listed_`
  std::vector<int> listed_;
  std::vector<Line> lines_;  // by edge
};

}  // namespace jetpinn::geometry
