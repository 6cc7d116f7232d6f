// The library inside a program that lives long, has threads, forks, or sets a locale.

#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <clocale>
#include <fstream>
#include <future>
#include <locale>
#include <sstream>

#include "tests/sanitizer.hpp"
#include "tests/solve/fixture.hpp"

extern "C" std::size_t __sanitizer_get_current_allocated_bytes();  // NOLINT: GCC has no header

namespace jetpinn::test {
namespace {

using HostProgram = Api;

const Numbers kPoints = {0.3, 0.5, 0.9, 1.7};

/// Large enough for the backend, BLAS and evaluation to use their threads.
const Names kThreaded = {"network={width=12, depth=3}", "sampling.interior=500", "train.0.steps=3",
                         "train.1={optimizer='lm', steps=2}"};

Options on_threads(int threads) {
  Options options = on_cpu();
  options.threads = threads;
  return options;
}

Numbers many_values(const Solution& solution) {
  Numbers points(40000);
  for (std::size_t k = 0; k < points.size(); ++k) points[k] = static_cast<double>(k) / 40000;
  return solution.eval({"u", "u_x"}, points);
}

std::size_t bytes_in_use() {
  if constexpr (kSanitized) return __sanitizer_get_current_allocated_bytes();
  const auto heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

std::ptrdiff_t entries_of(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST_F(HostProgram, AThousandSolvesLeaveNothingBehind) {
  ProblemBuilder builder = ProblemBuilder::from_text(R"toml(fields = "u"
equations = "u_x = u"
data = { file = "start" }
domain = { x = [0, 1] }
network = { width = 2, depth = 1 }
sampling = { interior = 4 }
run = { scaling = "inputs" }
)toml");
  builder.provide("start", {{"x", {0}}, {"u", {1}}});
  const auto solve_many = [&](int count) {
    for (int run = 0; run < count; ++run) {
      const std::array optimizers = {"adam", "lbfgs", "lm"};
      const Value::Table stage = {{"optimizer", optimizers.at(run % 3)}, {"steps", 1}};
      const Problem problem =
          ProblemBuilder(builder).set("run.seed", run).set("train", stage).build();
      ASSERT_TRUE(std::isfinite(solve(problem, on_cpu()).eval({"u"}, Numbers{0.5})[0]));
    }
  };
  solve_many(100);
  const std::size_t bytes = bytes_in_use();
  const std::ptrdiff_t threads = entries_of("/proc/self/task");
  const std::ptrdiff_t files = entries_of("/proc/self/fd");
  solve_many(1000);
  EXPECT_LT(bytes_in_use(), bytes + 16000);  // half of malloc's smallest block for each solve
  EXPECT_LE(entries_of("/proc/self/task"), threads);
  EXPECT_EQ(entries_of("/proc/self/fd"), files);
}

TEST_F(HostProgram, TwoSolvesAtOnceGiveTheirSoloResults) {
  const Problem first = heat("", kThreaded);
  Names changed = kThreaded;
  changed.insert(changed.end(), {"run.seed=1", "train.2={optimizer='lbfgs', steps=3}"});
  const Problem second = heat("", changed);
  const auto values = [](const Problem& problem, int threads) {
    return solve(problem, on_threads(threads)).eval({"u"}, kPoints);
  };
  const Numbers first_alone = values(first, 1);
  const Numbers second_alone = values(second, 2);
  ASSERT_NE(first_alone, second_alone);
  for (int round = 0; round < 3; ++round) {
    auto other = std::async(std::launch::async, values, second, 2);
    EXPECT_EQ(values(first, 1), first_alone);
    EXPECT_EQ(other.get(), second_alone);
  }
}

TEST_F(HostProgram, AChildSolvesEvaluatesAndExitsAfterAFork) {
  const Problem problem = heat("", kThreaded);
  std::optional<Solution> solution = solve(problem, on_threads(2));
  const Numbers expected = many_values(*solution);
  std::fflush(nullptr);
  const pid_t child = ::fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    ::alarm(60);  // turns a hang into a failure
    const bool agrees = many_values(*solution) == expected &&
                        many_values(solve(problem, on_threads(2))) == expected;
    solution.reset();
    std::exit(agrees ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(::waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(many_values(solve(problem, on_threads(2))), expected);
}

/// Sets both the C and the C++ locale to write 1.234,5.
class DecimalCommas {
 public:
  explicit DecimalCommas(const Scratch& scratch) {
    const auto source = scratch.write("commas.txt", R"(LC_NUMERIC
decimal_point ","
thousands_sep "."
grouping 3
END LC_NUMERIC
)");
    // It complains of the other categories, and writes this one.
    const std::string command = "localedef -c -i '" + source.string() + "' '" +
                                (scratch / "commas").string() + "' 2>/dev/null";
    EXPECT_NE(std::system(command.c_str()), -1);
    ::setenv("LOCPATH", (scratch / ".").c_str(), 1);
    std::locale::global(std::locale(std::locale::classic(), new Punctuation));
    EXPECT_NE(std::setlocale(LC_NUMERIC, "commas"), nullptr) << "is `locales` installed?";
  }
  ~DecimalCommas() {
    std::locale::global(std::locale::classic());
    ::unsetenv("LOCPATH");
  }

 private:
  struct Punctuation : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
};

TEST_F(HostProgram, DecimalCommasChangeNothing) {
  const auto file = write_plate_problem(scratch);
  const auto points = scratch.write("points.csv", "x,y,t\n0.5,0.25,1.5\n");
  const auto texts = [&](const std::string& folder) {
    const Problem problem = ProblemBuilder::from_file(file)
                                .set("train.0.learning_rate", 0.015)
                                .set("define.c=1234.5*T")
                                .build();
    solve(problem, on_cpu()).save(scratch / folder);
    std::ostringstream values;
    Solution::load(scratch / folder).eval_csv({"c + 0.5*k"}, points, values);
    const std::string summary = scratch.read(folder + "/summary.json");
    Names all = {problem.describe(), values.str(), summary.substr(summary.find("\"losses\""))};
    for (const std::string& name : scratch.list(folder)) {
      const bool holds_no_times = name.starts_with("model.") || name.starts_with("solution.");
      if (holds_no_times) all.push_back(scratch.read(folder + "/" + name));
    }
    return all;
  };
  const Names expected = texts("points");
  const DecimalCommas commas(scratch);
  ASSERT_EQ(std::to_string(0.5), "0,500000");
  const Names found = texts("with commas");
  for (std::size_t k = 0; k < expected.size(); ++k) EXPECT_TRUE(found.at(k) == expected[k]) << k;
}

}  // namespace
}  // namespace jetpinn::test
