#include "problem/scaling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "problem/sampler.hpp"

namespace jetpinn::problem {
namespace {

using Shifts = std::map<int, double>;  // by field

double as_size(const Setting& setting, expr::Scope& scope) {
  const double size = as_positive(setting, scope);
  if (!std::isnormal(size) || !std::isnormal(1 / size)) setting.fail("is beyond double precision");
  return size;
}

ScaleRequest blank_request(const Statement& statement) {
  ScaleRequest request;
  request.axes = statement.axes();
  request.fields.resize(statement.fields.size());
  for (const UnknownStatement& unknown : statement.unknowns) {
    request.unknowns.push_back({unknown.start, std::nullopt});
  }
  for (const Requirement& requirement : statement.requirements) {
    ScaleTerm& term = request.terms.emplace_back();
    term.residuals = requirement.residuals();
    term.is_data = requirement.is_data();
    term.interior = !term.is_data && requirement.place->is_interior();
    term.overrides.resize(term.residuals.size());
    for (std::size_t i = 0; i < term.overrides.size(); ++i) {
      if (requirement.has_sigma(i)) term.overrides[i] = 1;
    }
  }
  return request;
}

void read_field_scale(const Setting& entry, int field, expr::Scope& scope, ScaleRequest& request,
                      Shifts& shifts) {
  if (entry.kind != Setting::Kind::Table) {
    request.fields[field] = as_size(entry, scope);
    return;
  }
  expect_keys(entry, {"size", "shift"});
  if (const Setting* size = entry.find("size")) request.fields[field] = as_size(*size, scope);
  if (const Setting* shift = entry.find("shift")) shifts[field] = as_number(*shift, scope);
}

void read_term_scales(const Setting& entry, expr::Scope& scope, ScaleTerm& term) {
  const std::vector<const Setting*> sizes = entry.items();
  if (sizes.size() != 1 && sizes.size() != term.overrides.size()) {
    entry.fail(fmt::format("must be one size, or one for each of the term's {} equations",
                           term.overrides.size()));
  }
  for (std::size_t i = 0; i < term.overrides.size(); ++i) {
    if (term.overrides[i]) entry.fail("cannot be given beside 'sigma', which is that scale");
    term.overrides[i] = as_size(*sizes[i % sizes.size()], scope);
  }
}

Shifts read_overrides(const Setting& table, Statement& statement, ScaleRequest& request) {
  Words names = statement.fields;
  for (const UnknownStatement& unknown : statement.unknowns) names.push_back(unknown.name);
  const std::size_t first_term = names.size();
  for (const Requirement& requirement : statement.requirements) names.push_back(requirement.name);
  // A problem for evaluation has no terms to match the other names with.
  if (!statement.requirements.empty()) expect_keys(table, names);

  Shifts shifts;
  for (const Setting& entry : named_entries(table)) {
    const std::size_t index = std::ranges::find(names, entry.key) - names.begin();
    if (index < statement.fields.size()) {
      read_field_scale(entry, static_cast<int>(index), statement.scope, request, shifts);
    } else if (index < first_term) {
      request.unknowns[index - statement.fields.size()].override = as_size(entry, statement.scope);
    } else if (index < names.size()) {
      read_term_scales(entry, statement.scope, request.terms[index - first_term]);
    }
  }
  return shifts;
}

void add_points(const Statement& statement, ScaleRequest& request) {
  for (std::size_t i = 0; i < request.terms.size(); ++i) {
    Sample sample = survey(statement, statement.requirements[i], kScalePoints);
    ScaleTerm& term = request.terms[i];
    term.count = sample.count;
    term.coordinates = std::move(sample.coordinates);
    term.normals = std::move(sample.normals);
    term.givens = std::move(sample.givens);
  }
}

}  // namespace

Scales choose_scales(const Setting& root, Statement& statement) {
  ScaleRequest request = blank_request(statement);
  const Setting* table = root.find("scales");
  const Shifts shifts = table != nullptr ? read_overrides(*table, statement, request) : Shifts();
  const bool automatic = statement.options.automatic_scales && !request.terms.empty();
  if (automatic) add_points(statement, request);
  Scales scales =
      automatic ? automatic_scales(statement.scope.graph(), request) : unit_scales(request);
  for (const auto& [field, shift] : shifts) {
    FieldScale& own = scales.fields[field];
    // The network must now also reach from the given shift to where the values lie.
    if (automatic && !request.fields[field]) own.scale = std::hypot(own.scale, own.shift - shift);
    own.shift = shift;
  }
  return scales;
}

}  // namespace jetpinn::problem
