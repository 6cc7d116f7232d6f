#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tests/problem/support.hpp"

namespace jetpinn::problem {
namespace {

std::string heat_with(const std::string& old_text, const std::string& new_text) {
  std::string text = kHeat;
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

/// `@` marks the spot for the caret.
struct Marked {
  std::string text;
  std::string cause;
};

void expect_carets(const std::string& replaced, int line, const std::vector<Marked>& cases) {
  for (Marked entry : cases) {
    const std::size_t spot = entry.text.find('@');
    const std::string message = refusal(heat_with(replaced, entry.text.erase(spot, 1)));
    expect_refusal(message, at_line(line), entry.cause);
    EXPECT_TRUE(message.ends_with(fmt::format("\n  {}\n  {}^", entry.text, std::string(spot, ' '))))
        << message;
  }
}

TEST(Refusal, Equations) {
  expect_carets("u_t = u_xx", 2,
                {
                    {"u_t = 2@x", "write 2*x"},
                    {"u_t = (u + 1)@(u - 1)", "operator is missing"},
                    {"u_t = u@(0)", "takes no arguments"},
                    {"u_t = where(0 < x @< 1, u, 0)", "a < x and x < b"},
                    {"u_t = u @= u_xx", "one '='"},
                    {"u_t @== u_xx", "write '='"},
                    {"u_t @< u_xx", "inequality"},
                    {"u_t = @u_xxxxx", "order above 4"},
                    {"u_t = @laplace(u_xxt)", "order above 4"},
                    {"u_t = @U_xx", "did you mean 'u_xx'"},
                    {"u_t = @u_yy", "each letter after '_' is an axis"},
                    {"u_t = @sine(u)", "did you mean 'sin'"},
                    {"u_t = @ln(u)", "did you mean 'log'"},
                    {"u_t = sin @u", "write sin(e)"},
                    {"u_t = sin(u@, 1)", "write sin(e)"},
                    {"u_t = atan2(u@)", "write atan2(y, x)"},
                    {"u_t = where(@x, u, 0)", "a test such as"},
                    {"u_t = where(x @= 0, u, 0)", "tests compare with"},
                    {"u_t = @(x > 0)*u", "where(test, 1, 0)"},
                    {"u_t = diff(u@)", "name the axis"},
                    {"u_t = diff(u, @u)", "expected an axis"},
                    {"u_t = diff(u, x, @1.5)", "whole number"},
                    {"u_t = @(u + 1", "never closed"},
                    {"u_t = u@)", "has no '('"},
                    {"u_t = u +@", "expected a number"},
                    {"u_t = 0@,5*u", "decimals with a point"},
                    {"u_t = @1e999", "out of range"},
                    {"u_t = @−u", "plain minus sign"},
                    {"u_t = u@²", "x^2"},
                    {"u_t =@\u00A0u", "invisible"},
                    {"u@' = u", "diff(u, x)"},
                    {"@u_t = 1/0", "infinite or undefined"},
                    {"@u_t = sqrt(-1)*u", "infinite or undefined"},
                    {"@x = 1", "does not depend on any field"},
                    {"@", "expected a number"},
                    {"u_t = @diff(where(x < 0.5, 1, 2)*u_x, x)", "k1*T1_x = k2*T2_x"},
                    {"u_t = @diff(sign(u), x)", "across a jump"},
                    {"u_t = @diff(floor(3*x)*u, x)", "across a jump"},
                    {"u_t = @laplace(abs(x - 0.5)*u)", "across a jump"},
                    {"u_t = @dn(u)", "no normal on 'interior'"},
                    {"u_t = u*@normal(x)", "no normal on 'interior'"},
                });
}

TEST(Refusal, Places) {
  expect_carets("boundary", 5,
                {
                    {"@boundry", "did you mean 'boundary'"},
                    {"x = @2", "outside the domain"},
                    {"x = @t", "must be a constant"},
                    {"@y = 0", "not an axis"},
                    {"x @== 0", "write '='"},
                    {"@x < 0.5", "a test alone"},
                    {"@boundary and t < 1 or t > 1.5", "a test alone"},
                    {"@x = 0 and x = 1", "no points"},
                    {"@boundary and t > 2", "no points"},
                    {"@interior and x^2 > 2", "no points"},
                    {"@interior and abs(x - 0.5) < 1e-5", "too thin"},
                    {"@boundary or x = 0.5 and t = 1", "different dimensions"},
                    {"boundary and @u > 0", "cannot depend on a field"},
                    {"boundary and 0 < t @< 1", "do not chain"},
                    {"@(x = 0 or x = 1", "never closed"},
                });
}

TEST(Refusal, ChangedLines) {
  struct Case {
    std::string old_text;
    std::string new_text;
    int line;
    std::string cause;
  };
  const std::vector<Case> cases = {
      {"fields", "feilds", 1, "did you mean 'fields'"},
      {R"(["u"])", R"(["u", "v"])", 1, "depends on the field 'v'"},
      {R"(["u"])", R"(["u", "u"])", 1, "already declared"},
      {R"(["u"])", R"(["u", "x"])", 1, "already declared at cases/p.toml:8"},
      {R"(["u"])", R"(["u", "u_t"])", 1, "reads as a derivative"},
      {R"(["u"])", R"("u, v")", 1, "a name is"},
      {R"(["u"])", R"("sin")", 1, "built-in"},
      {R"(["u"])", "[]", 1, "from 1 to 256"},
      {R"(["u"])", "[“u”]", 1, "straight quotes"},
      {R"("u_t = u_xx")", "'''\nu_t =\n 2x\n'''", 4, "write 2*x"},
      {R"("u_t = u_xx")", "3", 2, "must be text"},
      {R"("u = 0")", "[]", 5, "is empty"},
      {R"("u = 0")", R"("u = 0", weight = -1)", 5, "negative"},
      {R"("u = 0")", R"("u = 0", weight = nan)", 5, "finite"},
      {R"("u = 0")", R"("u = 0", points = 0)", 5, "whole number"},
      {R"("u = 0")", R"("u = 0", name = "pde")", 5, "taken"},
      {R"("u = 0")", R"("u = 0", name = "condition.0")", 5, "taken"},
      {R"("u = 0")", R"("u = 0", name = "")", 5, "not empty"},
      {R"(equations = "u = 0")", R"(equation = "u = 0")", 5, "did you mean 'equations'"},
      {R"(on = "boundary", )", "", 5, "needs 'on'"},
      {"[domain]", "periodic = 'X'\n[domain]", 7, "did you mean 'x'"},
      {"[domain]", "periodic = ['x', 'x']\n[domain]", 7, "repeats 'x'"},
      {"[domain]", "region = 3\n[domain]", 7, "must be text"},
      {"u_xx", "at(u, x = x + 1)", 2, "outside the region"},
      {"u_xx", "integral(u, t, t - 1, t)", 2, "outside the region"},
      {"u = sin(pi*x)", "dn(u) = 0", 4, "no normal on 't = 0'"},
      {"[0, 1]", "[1, 0]", 8, "low bound below"},
      {"[0, 1]", "[1, 1]", 8, "low bound below"},
      {"[0, 1]", "[0, inf]", 8, "finite"},
      {"[0, 1]", "[nan, 1]", 8, "finite"},
      {"[0, 1]", "[0, 1,5]", 8, "[low, high]"},
      {"[0, 1]", "[0, 't']", 8, "must be a constant"},
      {"[0, 1]", "[0, 2*pi]", 8, "straight quotes"},
      {"[0, 1]", "[-1e308, 1e308]", 8, "double precision"},
      {"[0, 1]", "[1e16, 1.000000000000001e16]", 8, "double precision"},
      {"[0, 1]", "[0, 1] # \xE9 ", 8, "not UTF-8"},
  };
  for (const Case& entry : cases) {
    expect_refusal(refusal(heat_with(entry.old_text, entry.new_text)), at_line(entry.line),
                   entry.cause);
  }
}

std::string repeated(const std::string& text, int count) {
  std::string whole;
  for (int i = 0; i < count; ++i) whole += text;
  return whole;
}

TEST(Refusal, KeysOfManyParts) {
  const std::vector<std::pair<std::string, std::string>> frames = {
      {"", " = 1"},
      {"[", "]"},
      {"[[", "]]"},
      {"k = {", " = 1}"},
      {R"(k = ["\"#", '\', """a"""", '''b'''', {)", " = 1}]"},
  };
  for (const char* part : {"a.", "'=' . ", R"("#,".)"}) {
    const std::string key = repeated(part, 200'000) + "a";
    for (const auto& [before, after] : frames) {
      expect_refusal(refusal(fmt::format("{}{}{}{}", kHeat, before, key, after)), at_line(10),
                     "16 dotted parts");
    }
    expect_refusal(refusal(kHeat, {"run={" + key + "=1}"}), "--set", "16 dotted parts");
    expect_refusal(refusal(kHeat, {"run=1\n" + key + "=1"}), "--set", "must be a table");
  }
  expect_refusal(refusal(kHeat, {repeated("a.", 200'000) + "a=1"}), "--set", "16 dotted parts");
  const std::string nested = repeated("{" + repeated("a.", 15) + "a=", 250);
  expect_refusal(refusal(kHeat, {"run=" + nested + "1" + repeated("}", 250)}), "--set",
                 "too deeply");

  const std::string dots = "u_xx" + repeated(" - 0.5", 40);
  EXPECT_EQ(refusal(heat_with("u_xx", dots) + "# " + dots, {"equations=u_t = " + dots}),
            "accepted");
}

TEST(Refusal, InvisibleCharactersAreNamed) {
  for (const char* start : {"", "# heat\n", "[define]\n"}) {
    std::string text = start + kHeat;
    std::replace(text.begin(), text.end(), '\n', '\r');
    expect_refusal(refusal(text), at_line(1), "bare carriage return");
  }
  expect_refusal(refusal(heat_with("[domain]\n", "[domain]\r")), at_line(7),
                 "bare carriage return");
  const std::vector<std::pair<std::string, std::string>> characters = {
      {"\u00A0", "no-break space"}, {"\u2003", "typographic space"},
      {"\u200B", "invisible"},      {"\uFEFF", "byte order mark"},
      {"\f", "invisible"},
  };
  for (const auto& [character, cause] : characters) {
    for (std::string line :
         {"@x = [0, 1]", "x@= [0, 1]", "x =@[0, 1]", "x = [0,@1]", "x = [0, 1]@"}) {
      line.replace(line.find('@'), 1, character);
      expect_refusal(refusal(heat_with("x = [0, 1]", line)), at_line(8), cause);
    }
    expect_refusal(refusal(kHeat, {"run.seed" + character + "=1"}), "--set", cause);
    expect_refusal(refusal(kHeat, {"domain.x=[0," + character + "1]"}), "--set", cause);
  }
  expect_refusal(refusal("# a\u00A0b\r\n" + heat_with("[0, 1]", "[0, pi]")), at_line(9),
                 "straight quotes");
}

TEST(Refusal, WholeProblems) {
  const std::string file = "cases/p.toml: ";
  expect_refusal(refusal(""), file, "needs 'domain'");
  expect_refusal(refusal(kHeat, {"equations=[]", "conditions=[]"}), file, "needs 'equations'");
  expect_refusal(refusal(kHeat + std::string(kLargestSource, '#')), file, "16 MiB");
  expect_refusal(refusal(kHeat, {"equations=[]", "weighting.method=annealing"}), "--set weighting",
                 "there are none");
  expect_refusal(refusal(kHeat, {"domain={t=[0,1]}", "equations=u_t", "conditions.0.equations=u"}),
                 at_line(5), "no space axis");
  expect_refusal(
      refusal(heat_with("u_xx", "flux_x") + "[define]\nflux = 'where(x < 0.5, 1, 2)*u_x'"),
      at_line(2), "across a jump");
  expect_refusal(refusal(heat_with("u_xx", "a") + "[define]\na = 'b'\nb = 'diff(sign(x)*u, x)'"),
                 at_line(2), "across a jump");
  expect_refusal(refusal(kHeat, {"network={width=4096,depth=128,kind='gated'}"}), "",
                 "2^31 parameters");
}

TEST(Refusal, Counts) {
  const auto list = [](const char* item, int count) {
    std::string items = fmt::format(fmt::runtime(item), 0);
    for (int i = 1; i < count; ++i) items += "," + fmt::format(fmt::runtime(item), i);
    return items;
  };
  expect_refusal(refusal(kHeat, {"fields=[" + list("'u{}'", 257) + "]"}), "--set", "256");
  expect_refusal(refusal(kHeat, {"domain={" + list("x{}=[0,1]", 129) + "}"}), "--set", "128");
  const std::string condition = "{{on='x=0',equations='u={}'}}";
  expect_refusal(refusal(kHeat, {"conditions=[" + list(condition.c_str(), 4097) + "]"}), "--set",
                 "4096");
  EXPECT_EQ(refusal(kHeat, {"conditions=[" + list(condition.c_str(), 4096) + "]"}), "accepted");
}

TEST(Refusal, TyposAreAcceptedOrRefusedWithTheFile) {
  const std::string original =
      kHeat + "[define]\nk = 'where(x < 1, diff(x^2, x, 2), 0)'\n[[train]]\nsteps = 1e4\n";
  const std::string keys = "[]{}()\"'=,.#\n *^-_<x2e\\";
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text = original;
    const std::size_t position = random() % text.size();
    text.replace(position, trial % 2, trial % 3, keys[random() % keys.size()]);
    const std::string message = refusal(text);
    EXPECT_TRUE(message == "accepted" || message.starts_with("cases/p.toml:")) << text << message;
  }
}

}  // namespace
}  // namespace jetpinn::problem
