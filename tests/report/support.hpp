#pragma once

#include <gtest/gtest.h>

#include <boost/beast/core/detail/base64.hpp>
#include <boost/property_tree/detail/rapidxml.hpp>
#include <string>
#include <vector>

#include "tests/solve/fixture.hpp"

#define EXPECT_LACKS(text, part) EXPECT_PRED_FORMAT2(::testing::IsNotSubstring, part, text)

namespace jetpinn::test {

namespace xml = boost::property_tree::detail::rapidxml;

/// Throws unless the tags nest properly. The page is written so that it is XML too.
class Xml {
 public:
  using Node = xml::xml_node<>;

  explicit Xml(std::string text) : text_(std::move(text)) {
    document_.parse<xml::parse_validate_closing_tags>(text_.data());
  }

  std::vector<const Node*> all(const std::string& tag) const {
    std::vector<const Node*> found;
    collect(document_, tag, found);
    return found;
  }

  static std::string attribute(const Node* node, const char* name) {
    const auto* found = node->first_attribute(name);
    return found == nullptr ? "" : found->value();
  }

 private:
  static void collect(const Node& node, const std::string& tag, std::vector<const Node*>& found) {
    if (node.name() == tag) found.push_back(&node);
    for (const Node* child = node.first_node(); child != nullptr; child = child->next_sibling()) {
      collect(*child, tag, found);
    }
  }

  std::string text_;
  xml::xml_document<> document_;
};

inline std::string from_base64(const std::string& text) {
  std::string bytes(text.size(), '\0');
  bytes.resize(boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

/// Solutions after one step: what is drawn does not depend on their being right.
class Drawn : public testing::Test {
 protected:
  Problem problem(const std::string& text, const std::string& file = "problem.toml") const {
    return Problem::load(
        scratch.write(file, text + "\n[[train]]\noptimizer = 'adam'\nsteps = 1\n"),
        {"sampling.interior=16", "sampling.boundary=8", "network.width=4", "network.depth=1"});
  }

  static Solution solved(const Problem& problem, bool stops_at_once = false) {
    Options options = on_cpu();
    options.progress = [stops_at_once](const Progress& /*progress*/) { return !stops_at_once; };
    return solve(problem, options);
  }

  Solution solved(const std::string& text) const { return solved(problem(text)); }

  Scratch scratch;
};

/// A problem for `u` on the given axes, with further top-level keys.
inline std::string on(const std::string& domain, const std::string& keys = "") {
  return "fields = 'u'\nequations = 'u = 1'\n" + keys + "\n[domain]\n" + domain + "\n";
}

inline const std::string kSquare = "x = [-1, 1]\ny = [-1, 1]\n";
inline const std::string kCube = kSquare + "z = [-1, 1]\n";
inline const std::string kHeat = R"(fields = 'u'
equations = 'u_t = u_xx'
conditions = [{ on = 't = 0', equations = 'u = x' }, { on = 'boundary', equations = 'u = x' }]
[domain]
x = [0, 1]
t = [0, 2]
)";

}  // namespace jetpinn::test
