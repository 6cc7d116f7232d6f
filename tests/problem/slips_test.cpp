#include <gtest/gtest.h>

#include "tests/problem/support.hpp"

namespace jetpinn::problem {
namespace {

TEST(Slips, AnOverrideCannotAddAConstantThatNothingUses) {
  const std::string text = kHeat + "[define]\nnu = 0.1\n";
  EXPECT_EQ(refusal(text, {"define.Nu=0.01/pi"}),
            "--set define.Nu=0.01/pi: 'define.Nu' is not in the file, and nothing uses it; did you "
            "mean 'nu'?");
  EXPECT_NE(refusal(text, {"define.xx=2"}), "accepted");  // u_xx is another name
  EXPECT_EQ(refusal(text, {"define.nu=2"}), "accepted");
  EXPECT_EQ(refusal(text, {"define.k=2", "equations=u_t = k*u_xx"}), "accepted");
  EXPECT_EQ(refusal(text, {"define.k=2", "reference={'k*u'=1}"}), "accepted");
  EXPECT_EQ(refusal(text, {"define.flux=-u_x"}), "accepted");
}

TEST(Slips, AnOverrideCannotAddAnAxisInAnotherLetterCase) {
  EXPECT_EQ(refusal(kHeat, {"domain.T=[0,5]"}),
            "--set domain.T=[0,5]: 'domain.T' would add an axis; did you mean 't'?");
  EXPECT_EQ(refusal(kHeat + "T = [0, 5]"), "accepted");
}

TEST(Slips, AnAxisNamedTimeIsNeverTakenForSpace) {
  const std::string text = R"toml(fields = "u"
equations = "diff(u, time) = u_xx"
conditions = { name = "boundary", on = "x = 0", equations = "u = 1" }
domain = { x = [0, 1], time = [0, 1] })toml";
  EXPECT_EQ(refusal(text, {"sampling.boundary=8"}), "accepted");
  for (const char* change : {"conditions.on=boundary", "equations=diff(u, time) = laplace(u)"}) {
    EXPECT_TRUE(refusal(text, {change}).starts_with("cases/p.toml:4: 'domain.time' would count"));
  }
}

TEST(Slips, AnnealingNeedsAnAdamStage) {
  const std::string text =
      kHeat + "[weighting]\nmethod = 'annealing'\n[[train]]\noptimizer = 'lbfgs'\nsteps = 9\n";
  EXPECT_TRUE(refusal(text).starts_with("cases/p.toml:11: annealing acts during Adam"));
  EXPECT_EQ(refusal(text, {"train.1.steps=9"}), "accepted");
  EXPECT_EQ(refusal(text, {"train=[]"}), "accepted");
}

}  // namespace
}  // namespace jetpinn::problem
