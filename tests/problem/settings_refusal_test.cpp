#include <gtest/gtest.h>

#include <algorithm>

#include "tests/problem/support.hpp"

namespace jetpinn::problem {
namespace {

TEST(Refusal, AddedTables) {
  // The last line is at fault.
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"x = [0, 3]", "not valid TOML"},
      {"periodic = ['x']", "move it above"},
      {"[define]\nregion = 'box'", "move it above"},
      {"[run]\nconditions = []", "move it above"},
      {"[define]\na = 'b'\nb = 'a_x + 1'", "a -> b -> a"},
      {"[define]\na = 'a'", "a -> a"},
      {"[define]\nk = 1\nk_x = 2", "reads as a derivative"},
      {"[define]\nu = 1", "already declared"},
      {"[define]\npi = 3", "built-in"},
      {"[define]\nk = true", "must be a number"},
      {"[define]\nunused = '2x'", "write 2*x"},
      {"[netwrok]", "did you mean 'network'"},
      {"[network]\nwidht = 3", "did you mean 'width'"},
      {"[network]\nwidth = 0", "from 1 to 4096"},
      {"[network]\nwidth = 4097", "from 1 to 4096"},
      {"[network]\nwidth = 2.5", "whole number"},
      {"[network]\ndepth = 129", "from 1 to 128"},
      {"[network]\nactivation = 'Tanh'", "did you mean 'tanh'"},
      {"[network]\nkind = 'rnn'", "needs 'stages'"},
      {"[network]\nepsilon = 0.1", "applies only with kind"},
      {"[network]\nreadout = 'shared'", "applies only with 'stages'"},
      {"[time]\nstages = 2\n[network]\nkind = 'rnn'\ngamma = 1", "applies only with kind"},
      {"[time]\nstages = 2\n[network]\nkind = 'antisymmetric_rnn'\ngamma = -1", "negative"},
      {"[time]\nstages = 2\n[network]\nkind = 'antisymmetric_rnn'\nepsilon = 0", "above 0"},
      {"[time]\nstages = 2\n[network]\ninputs = 'x'\nkind = 'rnn'", "must have t"},
      {"[network]\nfourier = 8", "{ features = 16, scale = 2 }"},
      {"[network]\nfourier = { scale = 8 }", "needs 'features'"},
      {"[network]\ninputs = ['y']", "known: x, t"},
      {"[network]\ninputs = []", "is empty"},
      {"[network]\ninputs = ['x', 'x']", "repeats 'x'"},
      {"[network]\nfields = 'U'", "did you mean 'u'"},
      {"[[network]]\nfields = 'u'\n[[network]]", "needs 'fields'"},
      {"[time]\nstages = 0", "from 1 to 1000"},
      {"[time]\nstages = 1001", "from 1 to 1000"},
      {"[time]\nwindows = 10001", "from 1 to 10000"},
      {"[time]\nsteps = 3", "known: stages, windows"},
      {"[parameters]\nk = [2, 1]", "low bound below"},
      {"[parameters]\nk = [0, 1, 'log']", "above 0"},
      {"[parameters]\nk = [1, 2, 'lg']", "known: log"},
      {"[parameters]\nk = 1", "[low, high]"},
      {"[parameters]\nx = [0, 1]", "already declared"},
      {"[unknowns]\nk = 1", "depends on the unknown 'k'"},
      {"[unknowns]\nk = nan", "finite"},
      {"[unknowns]\nk = [0, 1]", "{ start = 1, range = [0, 2] }"},
      {"[unknowns]\nk = { range = [0, 1] }", "needs 'start'"},
      {"[unknowns]\nk = { start = 0, range = [0, 1] }", "strictly inside"},
      {"[unknowns]\nk = { start = 0, range = [1, -1] }", "low bound below"},
      {"[unknowns]\nk = { start = 1, range = [0, inf] }", "finite"},
      {"[shapes]\ns = 1", "must be text"},
      {"[tables]\nk = 'absent.csv'", "does not exist"},
      {"[[data]]", "needs 'file'"},
      {"[[data]]\nperiodic = 'x'", "move it above"},
      {"[scales]\nU = 1", "did you mean 'u'"},
      {"[scales]\nu = 0", "above 0"},
      {"[scales]\nu = { sise = 1 }", "did you mean 'size'"},
      {"[scales]\npde = [1, 2]", "one for each"},
      {"[run]\nscaling = 'none'", "auto, inputs"},
      {"[reference]\n'dn(u)' = 0", "have a normal"},
      {"[sampling]\ninterior = 0", "from 1 to"},
      {"[sampling]\ninterior = 1e9", "from 1 to 100000000"},
      {"[sampling]\nevery = -1", "from 0 to"},
      {"[weighting]\nalpha = 0.5", "applies only with method"},
      {"[weighting]\nmethod = 'annealing'\nalpha = 1.5", "at most 1"},
      {"[weighting]\nmethod = 'annealing'\nevery = 0", "from 1 to"},
      {"[weighting]\nmethod = 'annealing'\nstatistic = 'median'", "quantile"},
      {"[weighting]\nmethod = 'annealing'\nstatistic = 5", "quantile"},
      {"[weighting]\nmethod = 'annealing'\nweighted = 'yes'", "true or false"},
      {"[weighting]\nmethod = 'annealing'\nlimit = 0.5", "at least 1"},
      {"[weighting]\nlimit = 10", "applies only with method"},
      {"[[train]]\nsteps = 1\noptimizer = 'lbfgs'\naverage = false", "applies only with optimizer"},
      {"[[train]]", "needs 'steps'"},
      {"[[train]]\nsteps = 1\nhistory = 5", "applies only with"},
      {"[[train]]\nsteps = 1\noptimizer = 'lbfgs'\nlearning_rate = 1", "applies only with"},
      {"[[train]]\nsteps = 1\nlearning_rate = 0", "above 0"},
      {"[[train]]\nsteps = 1\ndecay = 0.9", "{ rate = 0.9, every = 1000 }"},
      {"[run]\nseed = -1", "from 0 to"},
      {"[run]\nprecision = 'f16'", "f32, f64"},
      {"[run]\ntolerance = -1", "above 0"},
      {"[reference]", "either 'file' or"},
      {"[reference]\nfiel = 'a.csv'", "did you mean 'file'"},
      {"[reference]\nv = '0'", "unknown name 'v'"},
      {"[reference]\nx = '0'", "nothing to compare"},
      {"[reference]\nu = 'u_x'", "not on a field"},
      {"[reference]\nu = 0\nwhere = 'x'", "must be a test"},
  };
  for (const auto& [added, cause] : cases) {
    const auto line = static_cast<int>(10 + std::count(added.begin(), added.end(), '\n'));
    expect_refusal(refusal(kHeat + added + "\n"), at_line(line), cause);
  }
}

TEST(Refusal, OverridesNameThemselves) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"network.widht=3", "did you mean 'width'"},
      {"netwrok.width=3", "did you mean 'network'"},
      {"network.width=wide", "unknown name 'wide'"},
      {"network.width", "key=value"},
      {"network.width=", "key=value"},
      {"network..width=3", "key=value"},
      {"run.seed=-1", "from 0 to"},
      {"train.1.steps=5", "highest index to set is 0"},
      {"train=[{steps=1}", "not valid TOML"},
      {"conditions.weight=2", "conditions.0.weight"},
      {"parameters.kapa=[1, 2]", "nothing uses it"},
      {"fields.0.name=v", "not a table"},
      {"equations=u_t = 2x", "write 2*x"},
  };
  for (const auto& [assignment, cause] : cases) {
    expect_refusal(refusal(kHeat, {assignment}), "--set " + assignment + ": ", cause);
  }
}

TEST(Refusal, SettingsThatClash) {
  const std::string stages = "time.stages=2";
  const std::string no_interior = "sampling.interior=0";
  const std::string pair = "fields=['u', 'v']";
  const std::vector<std::pair<Overrides, std::string>> cases = {
      {{pair, "network.fields=u"}, "no network has the field 'v'"},
      {{"network=[{fields='u'}, {fields='u'}]"}, "has a network already"},
      {{"domain={x=[0, 1]}", "parameters.t=[0, 1]"}, "move it to [domain]"},
      {{"domain={x=[0, 1]}", stages}, "needs an axis named t"},
      {{"parameters.k=[1, 2]", "periodic=k"}, "known: x, t"},
      {{"periodic=x"}, "periodic"},
      {{stages, "periodic=t"}, "cannot be periodic"},
      {{stages, "equations=u_tt = u_xx"}, "first order in time"},
      {{stages, "equations=[]"}, "needs top-level 'equations'"},
      {{stages, "conditions.0.on=t = 1"}, "at the first time, at the last time or at all times"},
      {{stages, "conditions.1.on=boundary or t = 0"}, "its own entry"},
      {{stages, "conditions.1.on=boundary and t < 1"}, "cannot test t"},
      {{stages, no_interior, "conditions=[]"}, "no term would be left"},
      {{stages, no_interior, pair, "equations=['u_t = v_x', 'v = u_x']"}, "hold nowhere"},
      {{stages, no_interior, "conditions.1.on=interior"}, "needs 'points'"},
      {{stages, no_interior, "weighting.method=annealing"}, "there are none"},
      {{"time.windows=2", "conditions.0.on=boundary or t = 0", "conditions.0.name=continuity"},
       "taken"},
  };
  for (const auto& [overrides, cause] : cases) expect_refusal(refusal(kHeat, overrides), "", cause);
}

}  // namespace
}  // namespace jetpinn::problem
