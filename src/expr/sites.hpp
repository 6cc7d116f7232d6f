#pragma once

// `at` and `integral` put expressions in place of coordinates. Fields are not expressions, so
// their nodes remember the site at which they are read.

#include <vector>

#include "expr/graph.hpp"

namespace jetpinn::expr {

/// `expression`, read at `site`. Throws LimitError.
Id moved(Graph& graph, Id expression, const Site& site);
std::vector<Id> moved(Graph& graph, const std::vector<Id>& expressions, const Site& site);

/// The site's coordinate along any axis.
Id coordinate_at(Graph& graph, const Site& site, int axis);

struct SiteUse {
  Site site;
  Id when = kOne;  // a fixed test; where it fails, `where` passes over all that is read there
};

/// The sites, other than the point itself, at which `roots` read fields.
std::vector<SiteUse> sites_of(Graph& graph, const std::vector<Id>& roots);

/// Whether `roots` read a field with its coordinate along `axis` replaced: at another time, say.
bool moves_along(const Graph& graph, const std::vector<Id>& roots, int axis);

/// Whether `roots` use a node of that kind.
bool uses(const Graph& graph, const std::vector<Id>& roots, Node::Kind kind);

}  // namespace jetpinn::expr
