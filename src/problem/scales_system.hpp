#pragma once

// Which equations determine each field, and how smooth its conditions allow it to be.

#include <vector>

#include "problem/scales_relation.hpp"

namespace jetpinn::problem {

class System {
 public:
  enum class Role {
    Own,          // an interior equation with the field's time derivative or its highest ones
    Other,        // any other interior equation
    Observation,  // data, or values of the field alone throughout the interior
    Condition,
  };

  struct Part {
    int relation = 0;
    Role role = Role::Condition;
  };

  /// The request must outlive the system.
  System(expr::Graph& graph, const ScaleRequest& request);

  const std::vector<Axis>& axes() const { return request_->axes; }
  int field_count() const { return static_cast<int>(parts_.size()); }
  /// All terms' equations, in order.
  const std::vector<Relation>& relations() const { return relations_; }
  /// The equations in which the field appears.
  const std::vector<Part>& parts(int field) const { return parts_[field]; }
  Role role(int field, int relation) const;
  /// Whether observations cover all the field's axes.
  bool is_observed(int field) const;

  /// Whether a condition on several fields has this one only in derivatives along its place, as a
  /// normal stress has the sideways displacement.
  bool is_sideways(int field, int relation) const;

  /// Finds the wavenumbers of each field's smoothest mode, from where and how firmly it is held.
  void find_lowest_modes(const Guess& guess);
  /// 0 along an axis where the field is free to be constant.
  const Wavenumbers& lowest_mode(int field) const { return lowest_[field]; }
  /// The wavenumbers of a field that varies once over each axis.
  Wavenumbers domain_mode() const;

  /// The wavenumbers at which a field answers what drives it through one equation at `driven`.
  Wavenumbers response_mode(int field, int relation, const Wavenumbers& driven,
                            const Guess& guess) const;

 private:
  void assign_roles(int field);
  double firmness(int field, const Relation& relation, const Guess& rest, double length) const;
  double normal_wavenumber(int field, int axis, const Wavenumbers& mode, const Guess& guess) const;

  const ScaleRequest* request_;
  std::vector<Relation> relations_;
  std::vector<std::vector<Part>> parts_;
  std::vector<std::vector<int>> domain_axes_;  // by field: those that it depends on
  std::vector<int> space_orders_;              // by field: the highest in the interior
  std::vector<Wavenumbers> lowest_;
};

/// The larger along each axis.
Wavenumbers faster(Wavenumbers a, const Wavenumbers& b);

}  // namespace jetpinn::problem
