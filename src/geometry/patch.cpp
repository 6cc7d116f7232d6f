#include "geometry/patch.hpp"

#include <algorithm>

namespace jetpinn::geometry {

Patch Patch::facing(const std::vector<Axis>& axes, Bounds box, int axis, double direction) {
  Patch patch{std::move(box)};
  patch.normal.resize(axes.size());
  patch.step.resize(axes.size());
  patch.normal[axis] = direction;
  patch.step[axis] = direction * axes[axis].resolution();
  return patch;
}

bool Patch::clip(const std::vector<Axis>& axes, int axis, Interval range) {
  Interval& side = sides[axis];
  const double resolution = axes[axis].resolution();
  if (side.is_pinned()) return range.grown(resolution).contains(side.low);
  side = {std::max(side.low, range.low), std::min(side.high, range.high)};
  return side.length() > resolution;
}

bool Patch::pin(const std::vector<Axis>& axes, int axis, double value) {
  Interval& side = sides[axis];
  if (!side.grown(axes[axis].resolution()).contains(value)) return false;
  side.low = side.high = std::clamp(value, side.low, side.high);
  return true;
}

void Patch::set_warp(std::shared_ptr<const Warp> new_warp) {
  warp = std::move(new_warp);
  for (const int axis : warp->axes()) sides[axis] = {0, 1};
  sides[warp->axes().back()] = {0, 0};
}

int Patch::dimension() const {
  const auto is_free = [](const Interval& side) { return !side.is_pinned(); };
  return static_cast<int>(std::count_if(sides.begin(), sides.end(), is_free));
}

bool Patch::is_bent_along(int axis) const {
  return warp && std::find(warp->axes().begin(), warp->axes().end(), axis) != warp->axes().end();
}

bool Patch::probes_along(int axis) const {
  return is_bent_along(axis) || offset(kAhead, axis) != 0 || offset(kBehind, axis) != 0;
}

double Patch::offset(Probe probe, int axis) const {
  if (probe == kCentre || step.empty()) return 0;
  return kProbeSteps[probe] * orientation * step[axis] + (nudge.empty() ? 0 : nudge[axis]);
}

Bounds Patch::enclose(Bounds part, Probe probe) const {
  if (warp) warp->enclose(part, kProbeSteps[probe] * orientation);
  for (int axis = 0; axis < std::ssize(part); ++axis) {
    part[axis].low += offset(probe, axis);
    part[axis].high += offset(probe, axis);
  }
  return part;
}

double Patch::measure(const std::vector<Axis>& axes, const Bounds& part) const {
  double product = warp ? warp->measure() : 1;
  for (int i = 0; i < std::ssize(axes); ++i) {
    if (sides[i].is_pinned()) continue;
    product *= is_bent_along(i) ? part[i].length() : axes[i].share(part[i].low, part[i].high);
  }
  return product;
}

}  // namespace jetpinn::geometry
