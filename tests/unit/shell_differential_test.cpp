// Runs generated lines in real bash, where `deploy` is a stub that records that it ran.

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "shell_support.hpp"

using namespace subagentd;
using namespace subagentd::permission;
using namespace subagentd::permission::testing;
namespace fs = std::filesystem;

namespace {

constexpr std::string_view spellings[] = {
    "deploy x", "d\\eploy",     "'dep'loy x", "$'\\x64'eploy", "{deploy,x}", "dep\\\nloy",  "bin/deploy",
    "bin/dep*", "${u:-deploy}", "$u deploy",  "u= deploy",     "<&- deploy", "echo deploy", ": >made",
};

/// In these, @ stands for a command, and % for a command quoted as one word.
constexpr std::string_view frames[] = {
    ": && @",
    "false || @",
    ": | @",
    ":\n@",
    "@ & wait",
    "! @",
    "( @ )",
    "{ @; }",
    "time @",
    "time -p @",
    "f() { @; }; f",
    "if @; then :; fi",
    "for i in 1; do @; done",
    "case a in a) @;; esac",
    "echo $( @ )",
    "echo \"$( @ )\"",
    "echo `@`",
    "echo \"`@`\"",
    "cat <( @ )",
    "cat <<E\n$( @ )\nE",
    "cat <<'E'\n@\nE",
    "cat <<-E\n\tE\n@",
    "cat <<<$( @ )",
    "echo ${u:-$( @ )}",
    "echo \"${u:-'$( @ )'}\"",
    "echo ${PWD#$( @ )}",
    "echo $(( $( @ ) + 1 ))",
    "[[ a == $( @ ) ]]",
    "[[ a =~ ($( @ )) ]]",
    "v=( $( @ ) )",
    "export v=$( @ )",
    "echo a # @",
    "echo a #\\\n@",
    "echo %",
    "env @",
    "env v=1 @",
    "timeout 9 @",
    "nice -n1 @",
    "nohup @",
    "stdbuf -oL @",
    "command @",
    "exec @",
    "echo a | xargs @",
    "find bin -type f -exec @ \\;",
    "eval %",
    "builtin eval %",
    "bash -c %",
    "sh -ec %",
    "trap % EXIT",
    "echo % | bash",
    "v=%; $v",
    "v=echo; u=deploy; @",
    "u=echo; @",
    "echo \"${u:-\"$( @ )\"}\"",
    "(( $( @ ) ))",
    "w[$( @ )]=1",
    "echo $(cat <<E\nE\n@\n)",
    "v=%; eval \"$v\"",
    "v='w[$('%')]'; echo $((v))",
    "v='w[$('%')]'; echo ${PWD:v}",
    "v='w[$('%')]'; [[ $v -eq 1 ]]",
    "test -v 'w[$('%')]'",
    "printf -v 'w[$('%')]' a",
    "v='$('%')'; echo ${v@P}",
    "echo >&'$('%')'",
};

/// What parsers disagree about. No slash or tilde: whatever a line writes stays in its folder.
constexpr std::string_view noise[] = {"'",  "\"", "\\",   "`", "#", "$",  "(",    ")",     "{",
                                      "}",  "\n", "\\\n", " ", ";", "\r", "''",   "\"\"",  "$(:)",
                                      "\t", "-",  "=",    "[", "]", "!",  "<<E ", "\nE\n", ","};

class Lines {
 public:
  explicit Lines(unsigned seed) : random_(seed) {}

  std::string next() {
    std::string line(pick(spellings));
    for (auto depth = random_() % 3 + 1; depth > 0; --depth) line = framed(line);
    for (auto count = random_() % 3; count > 0; --count) line.insert(random_() % (line.size() + 1), pick(noise));
    return line;
  }

 private:
  std::string_view pick(std::span<const std::string_view> choices) { return choices[random_() % choices.size()]; }

  std::string framed(const std::string& command) {
    std::string frame(pick(frames));
    if (const auto at = frame.find('%'); at != std::string::npos) {
      return frame.replace(at, 1, "'" + text::replace_all(command, "'", "'\\''") + "'");
    }
    return frame.replace(frame.find('@'), 1, command);
  }

  std::minstd_rand random_;
};

/// For one line only, since that may leave a job running.
class Playground {
 public:
  Playground() {
    std::string name = fs::temp_directory_path() / "subagentd-shell-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    root_ = name;
  }
  Playground(const Playground&) = delete;
  Playground& operator=(const Playground&) = delete;
  ~Playground() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
  }

  void run(const std::string& line) const {
    const auto stub = root_ / "work/bin/deploy";
    fs::create_directories(stub.parent_path());
    std::ofstream(stub) << "#!/bin/sh\n: > " << root_ / "ran" << "\n";
    fs::permissions(stub, fs::perms::owner_all);
    // Noise can make a function call itself; FUNCNEST ends that.
    const protocol::Variables variables{{"PATH", stub.parent_path().string() + ":" + system_path}, {"FUNCNEST", "3"}};
    const Command bash{{"bash", "--norc", "-c", line}, root_ / "work", Environment(variables)};
    std::ignore = run_program(bash, "", std::chrono::seconds(10));
  }

  bool deployed() const { return fs::exists(root_ / "ran"); }
  bool changed() const { return std::distance(fs::directory_iterator(root_ / "work"), {}) != 1; }

 private:
  fs::path root_;
};

unsigned setting(const char* name, unsigned otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? otherwise : static_cast<unsigned>(std::stoul(value));
}

}  // namespace

TEST_CASE("whatever bash runs or writes, the analysis has foreseen") {
  Lines lines(setting("SHELL_TEST_SEED", 1));
  const auto count = setting("SHELL_TEST_LINES", 300);
  unsigned deployed = 0;
  unsigned certain = 0;
  for (unsigned round = 0; round < count; ++round) {
    const auto line = lines.next();
    INFO(line);
    const Playground playground;
    playground.run(line);
    if (playground.changed()) CHECK_FALSE(is_harmless(line));
    if (!playground.deployed()) continue;
    const auto match = denied("deploy *", line);
    CHECK(match != Match::no);
    ++deployed;
    certain += match == Match::yes ? 1 : 0;
  }
  // Neither lines that never run nor an analysis that doubts everything would pass.
  CHECK(deployed > count / 5);
  CHECK(certain > deployed / 5);
}
