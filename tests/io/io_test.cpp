#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <optional>
#include <random>

#include "io/csv_reader.hpp"
#include "io/csv_writer.hpp"
#include "io/files.hpp"
#include "io/locked_folder.hpp"
#include "io/memory_limit.hpp"
#include "io/safetensors.hpp"
#include "tests/io/scratch.hpp"

namespace jetpinn::io {
namespace {

using test::error_of;
using Names = std::vector<std::string>;
using Numbers = std::vector<double>;

/// Axes x and t, and the fields u and T.
CsvTable parse(const std::string& text) {
  const auto other_names = [](const std::string& heading) -> Names {
    if (heading == "u" || heading == "U") return {"u"};
    return heading == "T" ? Names{"T"} : Names{};
  };
  return parse_csv(text, "a.csv",
                   {.required = {"x", "t"},
                    .other_names = other_names,
                    .wanted = [](const std::string&) { return true; }});
}

TEST(CsvReader, ReadsEveryUsualFormAlike) {
  for (const char* text : {
           "x,t,u\n-0.5,0,1.25\n1,0.002,3\n",
           "x,t,u\n-0.5,0,1.25\n1,0.002,3",
           "\xEF\xBB\xBF\"x\",t,u\r\n-0.5,0,1.25\r\n1,0.002,3\r\n",
           "x,t,u\r-0.5,0,1.25\r1,0.002,3\r",
           "\"x\",\"t\",\"u\"\n\"-0.5\",\"0\",\" 1.25 \"\n\"1\",\"0.002\",\"3\"\n",
           "x\tt\tu\n-0.5\t0\t1.25\n1\t0.002\t3\n",
           "x\tt\tu\n-0,5\t0\t1,25\n1\t0,002\t3\n",
           "sep=;\nx;t;u\n-0,5;0;1,25\n1;2,0E-03;3\n",
           "x;t;u\n-0.5;0;1.25\n1;0.002;3\n",
           "x,t,u\n\"-0,5\",0,\"1,25\"\n1,\"0,002\",3\n",
           "\n\nx,t,u\n\n-0.5,0,1.25\n,,\n  \n1,0.002,3\n\n\n",
           "Run 3, with a \"5 pipe; t,,\n\"Unclosed\nx,t,u\n-0.5,0,1.25\n1,0.002,3\n",
           " x , t ,\xC2\xA0u\n -0.5 , 0 , 1.25\xC2\xA0\n+1,\t2e-3,3.\n",
           "U,X,t\n1.25,\xE2\x88\x92.5,0\n3,1,.002\n",
           "# x,t,u\n-0.5,0,1.25\n1,0.002,3\n",
           ",x,t,u,\n0,-0.5,0,1.25,\n1,1,0.002,3\n",
           "x,note,t,u,X\n-0.5,\"a, \"\"b\"\"\nc\",0,1.25,7\n1,5\" pipe,0.002,3,#N/A\n",
       }) {
    SCOPED_TRACE(text);
    const CsvTable table = parse(text);
    EXPECT_EQ(table.required, (Numbers{-0.5, 0, 1, 0.002}));
    ASSERT_EQ(table.others.size(), 1);
    EXPECT_EQ(table.others[0].name, "u");
    EXPECT_EQ(table.others[0].values, (Numbers{1.25, 3}));
  }
}

TEST(CsvReader, RefusesWithTheLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"x,t,u\n0,0,1\n0,0,#N/A\n", "a.csv:3: '#N/A' in column 'u'"},
      {"x,t,u\r\n\r\n0,0,5%\r\n", "a.csv:3: '5%'"},
      {"x,t,u\n0,0,inf\n", "a.csv:2: 'inf'"},
      {"x,t,u\n0,0,1e999\n", "a.csv:2: '1e999'"},
      {"x,t,u\n0,0,+-1\n", "a.csv:2: '+-1'"},
      {"x,t,u\n0,0,\"1,234.5\"\n", "a.csv:2: '1,234.5'"},
      {"x,t,u\n0,,1\n", "a.csv:2: column 't' needs a number in every row, but is empty"},
      {"x,t,u\nnan,0,1\n", "a.csv:2: column 'x' needs a number"},
      {"x,t,u\n0,0\n", "a.csv:2: the header has 3 columns, but this row has 2"},
      {"x,t,u\n0,5,0,1\n", "a.csv:2: the header has 3 columns, but this row has 4"},
      {"x,t,u,\n0,5,0,1\n", "a.csv:2: the header has 3 columns, but this row has 4"},
      {"x,t,x\n0,0,1\n", "a.csv:1: the column 'x' appears twice"},
      {"x,t,u,u\n0,0,1,1\n", "a.csv:1: the column 'u' appears twice"},
      {"X,T,U\n0,0,1\n", "a.csv:1: there is no column 't' in the header 'X, T, U'; letter case"},
      {"title\nx,time\n0,0\n", "a.csv:2: there is no column 't' in the header 'x, time'"},
      {"0,0,1\n", "a.csv:1: found no header with the columns x, t; the first line is '0,0,1'"},
      {"", "a.csv:1: found no header"},
      {"x,t,u\n\n", "a.csv:1: there are no rows"},
      {"x,t,n\n0,0,\"a\n1,1,b\n", "a.csv:2: a quote opens"},
      {"x,t,n\n0,0,\"a\n1,1,\"b\"\n", "a.csv:2: a quote opens"},
      {"x,t,n\n0,0,\"a\nb\"\n?,0,c\n", "a.csv:4: '?'"},
      {"x,t,u\n0,0,\"1,234\"\n", "a.csv:2: the mark in '1,234' could be decimal"},
      {"x;t;u\n0;0;1.234\n", "a.csv:2: the mark in '1.234' could be decimal"},
      {"x;t;u\n0,5;0;1\n0;0;1.234\n", "a.csv:3: '1.234' and '0,5' on line 2 have different marks"},
  };
  for (const auto& entry : cases) EXPECT_HAS(error_of([&] { parse(entry.first); }), entry.second);
}

TEST(CsvReader, RefusesAHeadingWithTwoMeanings) {
  EXPECT_HAS(error_of([] {
               parse_csv("AB,c\n1,2\n", "a.csv", {{"ab", "Ab"}});
             }),
             "a.csv:1: the column 'AB' could be 'ab' or 'Ab'");
}

TEST(CsvReader, KeepsGapsLinesAndIgnoredHeadings) {
  const CsvTable table = parse("x,t,T,site\n0,1,,a\n\n2,3,NaN,b\n4,5,6,c\n");
  EXPECT_EQ(table.required, (Numbers{0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(table.lines, (std::vector<std::size_t>{2, 4, 5}));
  EXPECT_EQ(table.ignored, Names{"site"});
  const Numbers& values = table.others.at(0).values;
  EXPECT_TRUE(std::isnan(values.at(0)) && std::isnan(values.at(1)));
  EXPECT_EQ(values.at(2), 6);
}

TEST(CsvReader, TakesACommaUnderALoneHeadingAsDecimal) {
  EXPECT_EQ(parse_csv("x\n0,5\n1\n", "a.csv", {{"x"}}).required, (Numbers{0.5, 1}));
  EXPECT_EQ(parse_csv("x\n1.125\n", "a.csv", {{"x"}}).required, Numbers{1.125});
  EXPECT_EQ(parse_csv("x,y\n0,5\n", "a.csv", {{"x"}}).required, Numbers{0});
}

TEST(CsvWriter, NumbersReadBackExactly) {
  std::mt19937_64 bits(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Numbers values = {0, std::numeric_limits<double>::max(), std::numeric_limits<double>::min()};
  for (int exponent = -1000; exponent < 1000; exponent += 7) {
    values.push_back(std::ldexp(uniform(bits), exponent));
  }
  CsvWriter csv;
  csv.header({"x"});
  for (const double value : values) {
    csv.number(value);
    csv.end_row();
  }
  EXPECT_EQ(parse_csv(csv.take(), "a.csv", {{"x"}}).required, values);
}

TEST(CsvWriter, TextStaysText) {
  CsvWriter csv;
  csv.header({"diff(u, x)", "-u"});
  csv.text("=1+1");
  csv.text("a \"b\"\nc");
  csv.integer(1'000'000'000'000'000'000);
  csv.number(-std::nan(""));
  csv.end_row();
  EXPECT_EQ(csv.take(), "\"diff(u, x)\",-u\n'=1+1,\"a \"\"b\"\"\nc\",1000000000000000000,NaN\n");
}

TensorFile sample_tensors() {
  return {{{"text", "two\n\"lines\" é"}}, {{"a", {{2, 1}, {1.5, -2}}}, {"b", {{1}, {1e-300}}}}};
}

TEST(Safetensors, RoundTrips) {
  const TensorFile read = decode_safetensors(encode_safetensors(sample_tensors()), "m");
  EXPECT_EQ(read.metadata, sample_tensors().metadata);
  EXPECT_EQ(read.tensors, sample_tensors().tensors);
}

TEST(Safetensors, ReplacesBytesThatAreNotUtf8) {
  const std::string bytes = encode_safetensors({{{"name", "caf\xE9.toml"}}, {}});
  EXPECT_EQ(decode_safetensors(bytes, "m").metadata.at("name"), "caf\uFFFD.toml");
}

TEST(Safetensors, RefusesEveryTruncationAndEveryChangedByte) {
  const std::string bytes = encode_safetensors(sample_tensors());
  const auto error_for = [](const std::string& changed) {
    return error_of([&] { decode_safetensors(changed, "m"); });
  };
  EXPECT_HAS(error_for(bytes + "x"), "m: the model file is damaged");
  for (std::size_t k = 0; k < bytes.size(); ++k) {
    std::string changed = bytes;
    changed[k] ^= 1;
    EXPECT_HAS(error_for(changed), "damaged") << "byte " << k;
    EXPECT_HAS(error_for(bytes.substr(0, k)), "damaged") << k << " bytes";
  }
}

TEST(Safetensors, RefusesAShapeThatIsNotTheSize) {
  const std::string bytes = encode_safetensors({{}, {{"a", {{3}, {1, 2}}}}});
  EXPECT_HAS(error_of([&] { decode_safetensors(bytes, "m"); }), "shape does not match");
}

TEST(MemoryLimit, IsTheLowestOfTheControlGroups) {
  const test::Scratch root;
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/memory.max", "3000000\n");
  root.write("sys/fs/cgroup/memory.max", "9000000\n");
  EXPECT_EQ(memory_limit(0, root / "").text(), "the container or job allows 3 MB");

  root.write("proc/self/cgroup", "5:cpu:/other\n4:memory:/not/mounted\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000\n");
  EXPECT_EQ(memory_limit(0, root / "").bytes, 2e6);
  EXPECT_GT(memory_limit(0, root / "nothing").bytes, 1e8);
}

TEST(Files, ReadNamesTheCause) {
  const test::Scratch scratch;
  const auto file = scratch.write("a", "12345");
  EXPECT_EQ(read_file(file, 5), "12345");
  EXPECT_HAS(error_of([&] { read_file(file, 4); }), "larger than");
  EXPECT_HAS(error_of([&] { read_file(scratch / "b", 5); }), "No such file");
  EXPECT_HAS(error_of([&] { read_file(scratch / ".", 5); }), "Is a directory");
}

TEST(Files, WriteReplacesWholeOrNotAtAll) {
  const test::Scratch scratch;
  scratch.write("a", "old");
  scratch.write(".a.partial", "left by a killed run");
  write_file(scratch / "a", "new");
  EXPECT_EQ(scratch.read("a"), "new");
  EXPECT_EQ(scratch.list("."), std::set<std::string>{"a"});

  scratch.write(".a.partial/obstacle", "");
  EXPECT_HAS(error_of<RunError>([&] { write_file(scratch / "a", "newer"); }), "cannot write");
  EXPECT_EQ(scratch.read("a"), "new");
}

TEST(LockedFolder, HasOneHolderAndLeavesNoEmptyFolders) {
  const test::Scratch scratch;
  std::optional<LockedFolder> holder(scratch / "a/b/");
  EXPECT_HAS(error_of([&] { const LockedFolder second(scratch / "a/b"); }), "another solve");
  EXPECT_TRUE(scratch.has("a/b"));
  holder.reset();
  EXPECT_FALSE(scratch.has("a"));

  holder.emplace(scratch / "a/b");
  scratch.write("a/b/file", "");
  holder.emplace(scratch / "a/b");
  holder.reset();
  EXPECT_TRUE(scratch.has("a/b/file"));
  EXPECT_HAS(error_of([&] { holder.emplace(scratch / "a/b/file/c"); }), "not a folder");
}

TEST(LockedFolder, NumbersNewFolders) {
  const test::Scratch scratch;
  const LockedFolder first(scratch / "runs", "heat");
  scratch.write("runs/heat-2", "a file");
  EXPECT_EQ(first.path(), scratch / "runs/heat-1");
  EXPECT_EQ(LockedFolder(scratch / "runs", "heat").path(), scratch / "runs/heat-3");
}

}  // namespace
}  // namespace jetpinn::io
