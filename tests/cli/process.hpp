#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <utility>

#include "tests/io/scratch.hpp"
#include "tests/sanitizer.hpp"

namespace jetpinn::test {

struct Outcome {
  int status = 0;  // -1 if a signal ended it
  std::string out;
  std::string err;
};

/// The real command, started by the shell in a scratch folder.
class Process {
 public:
  /// `setup` is shell text that comes first, such as "ulimit -f 0;", and `launcher` is such as
  /// mpirun.
  Process(const Scratch& folder, const std::string& arguments, const std::string& setup = "",
          const std::string& launcher = "") {
    const std::string line = "cd '" + (folder / ".").string() + "' && echo $$ >&2 && " + setup +
                             " exec " + launcher + " '" JETPINN_COMMAND "' " + arguments;
    const std::string out = "'" + (streams_ / "out").string() + "'";
    err_ = ::popen(("exec 2>&1 >" + out + "; " + line).c_str(), "r");
    if (err_ == nullptr) throw std::runtime_error("cannot start " + line);
    wait_for("\n");
    id_ = std::stoi(std::exchange(err_text_, ""));
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (err_ == nullptr) return;
    send(SIGKILL);
    ::pclose(err_);
  }

  /// Reads standard error up to the given text.
  void wait_for(const std::string& text) {
    while (!err_text_.ends_with(text)) {
      if (!read_character()) throw std::runtime_error("no '" + text + "' in: " + err_text_);
    }
  }

  void send(int signal) const { ::kill(id_, signal); }

  Outcome finish() {
    while (read_character()) {
    }
    const int status = ::pclose(std::exchange(err_, nullptr));
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams_.read("out"), err_text_};
  }

 private:
  bool read_character() {
    const int character = std::fgetc(err_);
    if (character != EOF) err_text_ += static_cast<char>(character);
    return character != EOF;
  }

  Scratch streams_;
  std::FILE* err_ = nullptr;
  std::string err_text_;
  pid_t id_ = 0;
};

class CommandTest : public testing::Test {
 protected:
  /// The command must end with `status`.
  Outcome run(int status, const std::string& arguments, const std::string& setup = "",
              const std::string& launcher = "") const {
    Outcome outcome = Process(scratch, arguments, setup, launcher).finish();
    EXPECT_EQ(outcome.status, status) << arguments << '\n' << outcome.out << outcome.err;
    return outcome;
  }

  Scratch scratch;
};

}  // namespace jetpinn::test
