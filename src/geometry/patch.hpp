#pragma once

// Whether a point is on a surface is decided by two probes, a hair behind it and ahead of it along
// the normal. So an edge that two shapes share, with the region on both sides, is no boundary.

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "geometry/axis.hpp"
#include "geometry/unit_points.hpp"

namespace jetpinn::geometry {

class Primitive;

enum Probe { kCentre, kBehind, kAhead };

/// How far a probe is along the normal, in steps.
inline constexpr double kProbeSteps[] = {0, -1, 1};

/// Points, or their normals, as [axis][point].
struct Columns {
  double* values;
  std::size_t count;

  double* operator[](int axis) const { return values + axis * count; }
};

/// Bends the unit interval or square into a surface. Its arguments stand in for the coordinates
/// along its first axes, and its last axis is pinned at 0 until then.
class Warp {
 public:
  explicit Warp(std::vector<int> axes) : axes_(std::move(axes)) {}
  virtual ~Warp() = default;

  const std::vector<int>& axes() const { return axes_; }

  /// In units of the domain's sides, before any thinning.
  virtual double measure() const = 0;
  /// Whether `bend` rejects points, to spread them evenly in the scaled coordinates.
  virtual bool thins() const { return false; }
  /// Replaces arguments with coordinates, gives outward unit normals and may clear verdicts.
  virtual void bend(Columns points, Columns normals, double* verdicts, Random& random) const = 0;
  /// Replaces ranges of arguments with bounds on the probes that are `steps` outward.
  virtual void enclose(Bounds& sides, double steps) const = 0;
  /// Where to halve a range of an argument.
  virtual double divide(Interval range) const { return range.middle(); }

 private:
  std::vector<int> axes_;
};

/// A box that is flat along its pinned axes, and perhaps bent.
struct Patch {
  Bounds sides;
  std::shared_ptr<const Warp> warp = nullptr;
  const Primitive* owner = nullptr;  // of which it is a face
  double orientation = 1;            // multiplies the normal and the step

  // By axis, and only without a warp. Each may be empty.
  std::vector<double> normal = {};
  std::vector<double> step = {};   // from a point to the probe ahead
  std::vector<double> nudge = {};  // moves both probes off a vertex

  /// One face of `box`, with its normal along `axis`.
  static Patch facing(const std::vector<Axis>& axes, Bounds box, int axis, double direction);

  /// Cuts one side down to `range`, and tells whether anything is left.
  bool clip(const std::vector<Axis>& axes, int axis, Interval range);
  /// The same for a single value.
  bool pin(const std::vector<Axis>& axes, int axis, double value);
  /// Puts a warp's arguments in the place of its axes.
  void set_warp(std::shared_ptr<const Warp> new_warp);

  int dimension() const;
  bool is_bent_along(int axis) const;
  bool probes_along(int axis) const;
  /// From a point to one of its probes, without a warp.
  double offset(Probe probe, int axis) const;
  /// Bounds on one probe of the points in a part of `sides`.
  Bounds enclose(Bounds part, Probe probe) const;
  /// Of a part of `sides`, in units of the domain's sides.
  double measure(const std::vector<Axis>& axes, const Bounds& part) const;
};

}  // namespace jetpinn::geometry
