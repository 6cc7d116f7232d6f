#include "problem/data.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "expr/scope.hpp"
#include "problem/setting.hpp"
#include "problem/tables.hpp"
#include "tests/io/scratch.hpp"

namespace jetpinn::problem {
namespace {

using test::error_of;
using Names = std::vector<std::string>;
using Numbers = std::vector<double>;

constexpr double kGap = -999;  // stands for NaN, which equals nothing

Numbers with_gaps(Numbers values) {
  std::replace_if(
      values.begin(), values.end(), [](double value) { return std::isnan(value); }, kGap);
  return values;
}

expr::Text text(const std::string& content) { return {content, {"p.toml", 1}}; }

/// On the unit square of x and t, with the fields u, v and T.
class DataFile : public testing::Test {
 protected:
  DataEntry entry(const std::string& csv, const std::string& keys = "", std::uint64_t seed = 0) {
    scratch.write("d.csv", csv);
    const Setting root = read_settings({"[[data]]\nfile = 'd.csv'\n" + keys, "p.toml", {}});
    const auto contains = [](std::span<const double> point) {
      return std::ranges::all_of(point, [](double x) { return x >= 0 && x <= 1; });
    };
    return read_data(*root.find("data")->items().front(), 3, {scope, files, contains, seed});
  }

  Observations read(const std::string& csv, const std::string& keys = "", std::uint64_t seed = 0) {
    return entry(csv, keys, seed).observations;
  }

  test::Scratch scratch;
  InputFiles files{scratch / ""};
  expr::Scope scope{{.axes = {text("x"), text("t")},
                     .fields = {text("u"), text("v"), text("T")},
                     .definitions = {{text("L"), text("2")},
                                     {text("Flux"), text("-L*u_x")},
                                     {text("rate"), text("exp(a)")}},
                     .unknowns = {text("a")}}};
};

TEST_F(DataFile, MatchesColumnsByNameInAnyOrderAndCase) {
  for (const std::string csv :
       {"x,t,u,v\n0.5,0.25,1,\n0.75,1,,4\n1,0,NaN,\n0,0,5,6\n",
        "\xEF\xBB\xBFRun "
        "7\r\n\r\nV;site;t;U;X\r\n;a;0,25;1;0,5\r\n4;#N/A;1;;0,75\r\n6;c;0;5;0\r\n"}) {
    const Observations data = read(csv);
    EXPECT_EQ(data.coordinates, (Numbers{0.5, 0.25, 0.75, 1, 0, 0}));
    ASSERT_EQ(data.quantities.size(), 2);
    EXPECT_EQ(data.quantities[0].quantity, "u");
    EXPECT_EQ(with_gaps(data.quantities[0].values), (Numbers{1, kGap, 5}));
    EXPECT_EQ(with_gaps(data.quantities[1].values), (Numbers{kGap, 4, 6}));
    EXPECT_TRUE(data.quantities[0].sigmas.empty());
  }
}

TEST_F(DataFile, ObservesDerivativesAndDefinitionsAndNamesTheRest) {
  const DataEntry data = entry("x,t,U_XT,flux,T,L,rate,a,v,note\n0,0,1,2,3,4,5,6,,hot\n");
  Names names;
  for (const Observed& observed : data.observations.quantities) names.push_back(observed.quantity);
  EXPECT_EQ(names, (Names{"Flux", "T", "u_xt"}));
  EXPECT_HAS(data.observations.note.value(), "ignored columns: 'L', 'rate', 'a', 'note', 'v'");
  EXPECT_EQ(data.name, "data.3");
  EXPECT_EQ(data.weight, 1);
  const DataEntry named = entry("x,t,u\n0,0,1\n", "name = 'probe'\nweight = 'L^2'");
  EXPECT_EQ(named.name, "probe");
  EXPECT_EQ(named.weight, 4);
}

TEST_F(DataFile, RenamesConvertsAndFixesColumns) {
  const std::string csv = "Day,x [mm],u,T,t\n0.5,250,7,20,9\n1,500,8,,9\n";
  Observations data = read(
      csv,
      R"toml(columns = { t = 'day', x = "col('x [mm]')/1000*L", v = "max(col('T'), 0) + 273" })toml");
  EXPECT_EQ(data.coordinates, (Numbers{0.5, 0.5, 1, 1}));
  ASSERT_EQ(data.quantities.size(), 2);  // T has been given another meaning
  EXPECT_EQ(with_gaps(data.quantities[1].values), (Numbers{293, kGap}));
  EXPECT_HAS(data.note.value(), "ignored columns: 't'");

  data = read(csv, "columns = { t = 0.25, x = '1/L', u = 'T' }");
  EXPECT_EQ(data.coordinates, (Numbers{0.5, 0.25}));
  EXPECT_EQ(data.quantities.at(0).values, Numbers{20});
  EXPECT_HAS(data.note.value(), "'u'");
}

TEST_F(DataFile, TakesSigmaFromANumberAColumnOrAnExpression) {
  const Observations data =
      read("x,t,u,v,T,err\n0,0,1,,-4,\n1,1,2,3,8,0.5\n",
           R"toml(sigma = { u = 0.05, v = 'err', T = "abs(col('T'))/4" })toml");
  ASSERT_EQ(data.quantities.size(), 3);
  EXPECT_EQ(data.quantities[0].sigmas, (Numbers{1, 2}));
  EXPECT_EQ(data.quantities[1].sigmas, (Numbers{0.05, 0.05}));
  EXPECT_EQ(data.quantities[2].sigmas, (Numbers{1, 0.5}));
  EXPECT_EQ(read("x,t,u\n0,0,1\n", "sigma = 3").quantities.at(0).sigmas, Numbers{3});
}

TEST_F(DataFile, DrawsASeededSubsetAfterTheFilter) {
  std::string csv = "x,t,u,good\n";
  for (int row = 0; row < 64; ++row) {
    csv += std::to_string(row / 32.0) + ",0," + std::to_string(row) + (row % 2 ? ",0\n" : ",1\n");
  }
  const std::string keys = "where = \"x < 1 and col('good') > 0.5\"\npoints = ";
  std::set<double> seen;
  for (int seed = 0; seed < 30; ++seed) {
    const Observations data = read(csv, keys + "5", seed);
    ASSERT_EQ(data.rows(), 5);
    for (std::size_t k = 0; k < 5; ++k) {
      const double u = data.quantities[0].values[k];
      EXPECT_EQ(data.coordinates[2 * k], u / 32);
      EXPECT_EQ(data.lines[k], u + 2);
      seen.insert(u);
    }
  }
  EXPECT_EQ(seen.size(), 16);
  EXPECT_EQ(*seen.rbegin(), 30);
  EXPECT_EQ(read(csv, keys + "5", 1).lines, read(csv, keys + "5", 1).lines);
  EXPECT_EQ(read(csv, keys + "100").rows(), 16);
}

TEST_F(DataFile, RefusesWithTheRowOrTheKey) {
  const std::string good = "x,t,u\n0,0,1\n";
  const std::vector<std::array<std::string, 3>> cases = {
      {good + "0,1,#N/A\n", "", "d.csv:3: '#N/A'"},
      {good + "0,1,5%\n", "", "d.csv:3: '5%'"},
      {good + "0,1,inf\n", "", "d.csv:3: 'inf'"},
      {good + ",1,2\n", "", "d.csv:3: column 'x' needs a number"},
      {good + "0,1\n", "", "d.csv:3: the header has 3 columns"},
      {good + "0,2,1\n", "points = 1", "d.csv:3: the point x = 0, t = 2 is outside the region"},
      {"x,t,u,u\n0,0,1,2\n", "", "d.csv:1: the column 'u' appears twice"},
      {"x,T,u\n0,0,1\n", "", "no column 't'"},
      {"x,T,u,k\n0,0,1,1\n", "columns = { T = 'k' }", "no column 't'"},
      {"x,day,u\n0,0,1\n", "", "`columns` can rename"},
      {"x,t,w\n0,0,1\n", "", "ignored columns: 'w'"},
      {good, "where = 't > 1'", "p.toml:3: 'data.0.where' leaves out all 1 rows"},
      {good, "where = 'u > 0'", "write col('u')"},
      {good, "where = 't'", "must be a test"},
      {good, "points = 0", "whole number"},
      {good, "weight = -1", "negative"},
      {good, "sigmas = 1", "did you mean 'sigma'"},
      {good, "sigma = { u = 0 }", "above 0"},
      {good, "sigma = { v = 1 }", "(found: u)"},
      {"x,t,u,s\n0,0,1,\n", "sigma = { u = 's' }", "d.csv:2: u is observed in this row"},
      {good, "columns = { L = 'u' }", "must name an axis, a field"},
      {good, "columns = { v = 'w' }", "no column 'w'"},
      {good, "columns = { v = 'col(u)' }", "in quotes"},
      {good, "columns = { v = \"col('')\" }", "in quotes"},
      {good, "where = 'day > 0'", "write a column of the file as col('heading')"},
      {good, "columns = { v = \"col('u') + x\" }", "write col('x')"},
      {good, "columns = { v = \"2 col('u')\" }", "2 col('u')"},
      {good, "columns = { v = \"1/col('x')\" }", "d.csv:2: `columns` gives v the value inf"},
      {"x,L,u\n0,0,1\n", "columns = { t = 'L' }", "both a constant and a column"},
  };
  for (const auto& bad : cases) EXPECT_HAS(error_of([&] { read(bad[0], bad[1]); }), bad[2]);
}

class TableFile : public testing::Test {
 protected:
  Table read(const std::string& csv) const {
    scratch.write("k.csv", csv);
    InputFiles files(scratch / "");
    return read_table("k", text("k.csv"), {"x", "y", "t", "u"}, files, {"T"});
  }

  test::Scratch scratch;
};

TEST_F(TableFile, SortsRowsAndColumnsOntoTheGrid) {
  const Table table =
      read("U,k,source,x\n5,2,a,0\n-1,4,b,1\n7,3,c,0\n5,5,d,1\n-1,1,e,0\n7,6,f,1\n");
  EXPECT_EQ(table.variables, (Names{"x", "u"}));
  EXPECT_EQ(table.knots, (std::vector<Numbers>{{0, 1}, {-1, 5, 7}}));
  EXPECT_EQ(table.values, (Numbers{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(table.ignored, Names{"source"});
  EXPECT_EQ(error_of([&] { check_coverage(table, {{"x", 0, 1 + 1e-9}, {"y", 0, 9}}); }), "");
  EXPECT_HAS(error_of([&] { check_coverage(table, {{"x", 0, 1.01}}); }), "covers x from 0 to 1");
  EXPECT_HAS(error_of([&] { check_coverage(table, {{"x", -0.01, 1}}); }), "from -0.01 to 1");
}

TEST_F(TableFile, RefusesWhatIsNotAFullGrid) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"x,y,k\n0,0,1\n1,0,1\n1,1,1\n", "no row for x = 0, y = 1"},
      {"x,y,k\n0,0,1\n0,1,1\n1,0,1\n", "no row for x = 1, y = 1"},
      {"x,k\n1,1\n0,1\n1,2\n", "k.csv:4: the point x = 1 is also on line 2"},
      {"x,k\n0,1\n1,\n", "k.csv:3: column 'k' needs a number"},
      {"x,k\n0,1\n,2\n", "k.csv:3: column 'x' needs a number"},
      {"x,y,k\n0,3,1\n1,3,2\n", "column 'y' has the one value 3"},
      {"T,k\n0,1\n1,2\n", "has none of x, y, t, u"},
      {"x,c\n0,1\n1,2\n", "with the columns k"},
  };
  for (const auto& bad : cases) EXPECT_HAS(error_of([&] { read(bad.first); }), bad.second);
}

TEST_F(TableFile, IsServedFromItsCopy) {
  scratch.write("k.csv", "x,k\n0,1\n1,2\n");
  InputFiles on_disk(scratch / "");
  read_table("k", text("k.csv"), {"x"}, on_disk);
  std::filesystem::remove(scratch / "k.csv");
  InputFiles stored(on_disk.copies());
  EXPECT_EQ(read_table("k", text("k.csv"), {"x"}, stored).values, (Numbers{1, 2}));
  EXPECT_HAS(error_of([&] { read_table("k", text("c.csv"), {"x"}, stored); }), "no copy");
  EXPECT_HAS(error_of([&] { read_table("k", text("c.csv"), {"x"}, on_disk); }), "does not exist");
}

}  // namespace
}  // namespace jetpinn::problem
