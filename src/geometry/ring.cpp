#include "geometry/ring.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>
#include <tuple>

namespace jetpinn::geometry {
namespace {

using EdgePair = std::pair<std::size_t, std::size_t>;

bool straddles(const Segment& line, const Segment& edge) {
  return sign(line.side(edge.from)) * sign(line.side(edge.to)) <= 0;
}

/// Shamos and Hoey's sweep from left to right: the first two edges to meet are neighbours on the
/// sweep line before they do.
class Sweep {
 public:
  explicit Sweep(const Ring& ring) : active_(Below{&edges_}), places_(ring.size()) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Segment edge = ring.edge(i);
      edges_.push_back({std::min(edge.from, edge.to), std::max(edge.from, edge.to)});
    }
  }

  std::optional<EdgePair> pass(std::size_t vertex, Vec2 position) {
    const std::size_t both[] = {(vertex + edges_.size() - 1) % edges_.size(), vertex};
    for (const std::size_t edge : both) {
      if (edges_[edge].to == position) compare_with_lower(active_.erase(places_[edge]));
    }
    for (const std::size_t edge : both) {
      if (edges_[edge].from == position && !found_) insert(edge);
    }
    return found_;
  }

 private:
  struct Below {
    const std::vector<Segment>* edges;

    bool operator()(std::size_t i, std::size_t j) const {
      const Segment& a = (*edges)[i];
      const Segment& b = (*edges)[j];
      if (a.from == b.from) return a.side(b.to) > 0;
      return a.from < b.from ? a.side(b.from) > 0 : b.side(a.from) < 0;
    }
  };
  using Active = std::set<std::size_t, Below>;

  void insert(std::size_t edge) {
    const auto [place, is_new] = active_.insert(edge);
    if (!is_new) found_ = {*place, edge};  // it starts on the other
    places_[edge] = place;
    compare_with_lower(place);
    compare_with_lower(std::next(place));
  }

  void compare_with_lower(Active::iterator upper) {
    if (upper == active_.begin() || upper == active_.end()) return;
    const std::size_t i = *std::prev(upper);
    const std::size_t j = *upper;
    if ((i + 1) % edges_.size() == j || (j + 1) % edges_.size() == i) return;
    if (Rectangle::around(edges_[i]).meets(Rectangle::around(edges_[j])) &&
        straddles(edges_[i], edges_[j]) && straddles(edges_[j], edges_[i])) {
      found_ = {i, j};
    }
  }

  std::vector<Segment> edges_;  // from left to right
  Active active_;
  std::vector<Active::iterator> places_;
  std::optional<EdgePair> found_;
};

}  // namespace

Rectangle Rectangle::around(const Segment& segment) {
  const Vec2 a = segment.from;
  const Vec2 b = segment.to;
  return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
}

Ring::Ring(std::vector<Vec2> vertices) : vertices_(std::move(vertices)), tree_(2 * size()) {
  for (std::size_t i = 0; i < size(); ++i) tree_[size() + i] = Rectangle::around(edge(i));
  for (std::size_t node = size() - 1; node > 0; --node) {
    const Rectangle& a = tree_[2 * node];
    const Rectangle& b = tree_[2 * node + 1];
    tree_[node] = {Rectangle::around({a.low, b.low}).low, Rectangle::around({a.high, b.high}).high};
  }
}

bool Ring::search(std::size_t node, const Rectangle& area,
                  const std::function<bool(const Segment&)>& accept) const {
  if (!tree_[node].meets(area)) return false;
  if (node >= size()) return accept(edge(node - size()));
  return search(2 * node, area, accept) || search(2 * node + 1, area, accept);
}

std::optional<EdgePair> Ring::find_crossing() const {
  std::vector<std::pair<Vec2, std::size_t>> events;
  for (std::size_t i = 0; i < size(); ++i) events.emplace_back(vertices_[i], i);
  std::sort(events.begin(), events.end());
  for (std::size_t i = 1; i < size(); ++i) {
    if (events[i - 1].first == events[i].first) return {{events[i - 1].second, events[i].second}};
  }
  Sweep sweep(*this);
  for (const auto& [position, vertex] : events) {
    if (const auto found = sweep.pass(vertex, position)) return found;
  }
  return std::nullopt;
}

RingInterior::RingInterior(const Ring& ring) : lines_(ring.size()) {
  for (std::size_t i = 0; i < ring.size(); ++i) heights_.push_back(ring.edge(i).from.y);
  std::sort(heights_.begin(), heights_.end());
  heights_.erase(std::unique(heights_.begin(), heights_.end()), heights_.end());
  first_slab_ = std::bit_ceil(heights_.size() - 1);
  const auto node_above = [&](double y) -> std::size_t {
    return std::lower_bound(heights_.begin(), heights_.end(), y) - heights_.begin() + first_slab_;
  };

  std::vector<std::tuple<std::size_t, double, int>> entries;  // node, x, edge
  for (int i = 0; i < static_cast<int>(ring.size()); ++i) {
    const Segment edge = ring.edge(i);
    if (edge.along().y == 0) continue;
    lines_[i] = {edge.from, edge.along().x / edge.along().y};
    const auto list = [&](std::size_t node, int level) {
      const double bottom = heights_[(node << level) - first_slab_];
      const double top = heights_[((node + 1) << level) - first_slab_];
      entries.emplace_back(node, lines_[i].x_at(std::midpoint(bottom, top)), i);
    };
    std::size_t first = node_above(std::min(edge.from.y, edge.to.y));
    std::size_t end = node_above(std::max(edge.from.y, edge.to.y));
    for (int level = 0; first < end; first /= 2, end /= 2, ++level) {
      if (first % 2 == 1) list(first++, level);
      if (end % 2 == 1) list(--end, level);
    }
  }
  std::sort(entries.begin(), entries.end());
  starts_.resize(2 * first_slab_ + 1);
  for (const auto& entry : entries) {
    ++starts_[std::get<0>(entry) + 1];
    listed_.push_back(std::get<2>(entry));
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

bool RingInterior::contains(Vec2 point) const {
  if (!(point.y >= heights_.front() && point.y < heights_.back())) return false;
  // These searches do not branch on the point, which a processor could not predict.
  std::size_t slab = 0;
  for (std::size_t left = heights_.size() - 1; left > 1; left -= left / 2) {
    slab += (heights_[slab + left / 2] <= point.y) * (left / 2);
  }
  const auto is_left = [&](std::size_t i) { return lines_[listed_[i]].x_at(point.y) < point.x; };
  std::size_t to_the_left = 0;
  for (std::size_t node = first_slab_ + slab; node > 0; node /= 2) {
    std::size_t i = starts_[node];
    std::size_t left = starts_[node + 1] - i;
    if (left == 0) continue;
    for (; left > 1; left -= left / 2) i += is_left(i + left / 2) * (left / 2);
    to_the_left += i + is_left(i) - starts_[node];
  }
  return to_the_left % 2 == 1;
}

}  // namespace jetpinn::geometry
