#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "jetpinn/jetpinn.hpp"
#include "tests/cli/process.hpp"

namespace jetpinn::test {

using Lines = std::vector<std::string>;

inline const std::string kSolve = "solve p.toml --device cpu --threads 1 --quiet ";

// The sanitizers map terabytes, so no limit on the address space can be set under them.
inline const std::string kTwoGigabytes = kSanitized ? "" : "ulimit -v 2097152;";

/// Lines for a steady problem on a square.
inline Lines plane(Lines changes) {
  changes.insert(changes.end(), {"equations = 'laplace(u) = 1'",
                                 "conditions = { on = 'boundary', equations = 'u = 0' }",
                                 "domain = { x = [0, 1], y = [0, 1] }"});
  return changes;
}

struct Refusal {
  Lines changes;  // see `write_problem`
  std::string cause;
  std::string spot = "p.toml:1: ";
  std::string csv = {};  // the file d.csv
  Lines overrides = {};
};

/// A folder in which `out` holds an earlier result.
class BadInput : public CommandTest {
 protected:
  BadInput() {
    static const Files first = [this] {
      write_problem({});
      run(0, kSolve + "-o out");
      return result();
    }();
    earlier_ = first;
    for (const auto& [name, bytes] : earlier_) scratch.write("out/" + name, bytes);
  }

  /// Writes p.toml: the changes, and then a heat problem. Of lines with one key the first counts,
  /// and a change that begins with a heading goes to the end.
  void write_problem(Lines lines) const {
    lines.insert(lines.end(),
                 {"fields = 'u'", "equations = 'u_t = u_xx'",
                  "conditions = { on = 't = 0', equations = 'u = x' }",
                  "domain = { x = [0, 1], t = [0, 1] }", "network = { width = 3, depth = 1 }",
                  "sampling = { interior = 16, boundary = 4 }", "train = { steps = 2 }"});
    std::stable_partition(lines.begin(), lines.end(), [](auto& line) { return line[0] != '['; });
    std::set<std::string> keys;
    std::string text;
    for (const std::string& line : lines) {
      if (keys.insert(line.substr(0, line.find(' '))).second) text += line + '\n';
    }
    scratch.write("p.toml", text);
  }

  /// The command must end with `status`, say all `parts`, and leave the earlier result alone.
  void expect_failure(int status, const std::string& arguments, const Lines& parts,
                      const std::string& setup = "") const {
    const Outcome outcome = run(status, arguments, setup);
    for (const std::string& part : parts) EXPECT_HAS(outcome.err, part);
    EXPECT_EQ(outcome.out, "");
    EXPECT_TRUE(result() == earlier_) << arguments;
  }

  /// By the command, whatever it is to do with the folder, and by the library.
  void expect_refusals(const std::vector<Refusal>& cases, const std::string& setup = "") const {
    for (const Refusal& entry : cases) {
      SCOPED_TRACE(entry.cause);
      write_problem(entry.changes);
      scratch.write("d.csv", entry.csv);
      std::string command = kSolve;
      for (const std::string& setting : entry.overrides) command += "--set '" + setting + "' ";
      for (const char* folder : {"-o out", "-o out --overwrite"}) {
        expect_failure(2, command + folder, {entry.spot, entry.cause}, setup);
      }
      const std::string message =
          error_of([&] { Problem::load(scratch / "p.toml", entry.overrides); });
      EXPECT_HAS(message, entry.spot);
      EXPECT_HAS(message, entry.cause);
    }
  }

 private:
  using Files = std::map<std::string, std::string>;

  Files result() const {
    Files files;
    for (const std::string& name : scratch.list("out")) files[name] = scratch.read("out/" + name);
    return files;
  }

  Files earlier_;
};

}  // namespace jetpinn::test
