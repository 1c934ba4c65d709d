#include "workspace/git.hpp"

#include "platform/files.hpp"
#include "platform/run.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::chrono::seconds time_limit{120};

/// Only what finds git and the user's own settings: a client started by a hook has GIT_DIR and its kin set.
Environment environment_for_git(const Environment& env) {
  protocol::Variables variables{
      {"LC_ALL", "C"}, {"GIT_OPTIONAL_LOCKS", "0"}, {"GIT_ALLOW_PROTOCOL", ""}, {"GIT_DEFAULT_REF_FORMAT", "files"}};
  for (const char* name : {"PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM",
                           "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES"}) {
    if (!env[name].empty()) variables.emplace(name, env[name]);
  }
  return with_system_path_first(Environment(std::move(variables)));
}

}  // namespace

Git::Git(std::string folder, const Environment& env) : folder_(std::move(folder)), env_(environment_for_git(env)) {}

Git Git::with_index(std::string file) const {
  auto variables = env_.variables();
  variables.insert_or_assign("GIT_INDEX_FILE", std::move(file));
  auto other = *this;
  other.env_ = Environment(std::move(variables));
  return other;
}

Result<std::string> Git::run(std::vector<std::string> arguments, std::string_view input) const {
  const auto verb = arguments.at(0);
  // Empty, not "false", which git before 2.36 takes for the name of a program.
  arguments.insert(arguments.begin(), {"git", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"});
  auto finished = run_program({std::move(arguments), folder_, env_}, input, time_limit);
  if (!finished) return failure(finished.error());
  if (finished->code == 0 || finished->code == 1) return std::move(finished->output);
  return failure(ErrorCode::io_failed, "git {} failed in {}: {}", verb, folder_, text::summary(finished->errors, 500));
}

Result<std::vector<std::string>> Git::records(std::vector<std::string> arguments, std::string_view input) const {
  return run(std::move(arguments), input).map([](std::string_view rest) {
    std::vector<std::string> all;
    while (!rest.empty()) all.emplace_back(text::take_until(rest, '\0'));
    return all;
  });
}

Result<Repository> Git::locate() const {
  const auto output = run({"rev-parse", "--path-format=absolute", "--show-toplevel", "--show-prefix", "--git-path",
                           "index", "--git-common-dir", "--show-object-format"});
  if (!output) {
    return failure(ErrorCode::bad_workspace, "{} is not in a usable git repository. {}", folder_,
                   output.error().message);
  }
  std::string_view rest = *output;
  const auto line = [&] { return std::string(text::take_until(rest, '\n')); };
  Repository found{line(), line(), line(), line(), line()};
  // core.worktree can point anywhere, and a path may hold a newline.
  if (!rest.empty() ||
      files::status(files::join(found.top, found.prefix)).stamp.inode != files::status(folder_).stamp.inode) {
    return failure(ErrorCode::bad_workspace, "{} is not in the working tree of its git repository.", folder_);
  }
  // Not as ".", which becomes "folder/", and so matches "folder/*" and the blank line of a CRLF file.
  const auto from_top = "./" + found.prefix.substr(0, found.prefix.size() - 1);
  if (!found.prefix.empty() && !Git(found.top, env_).run({"check-ignore", from_top}).value_or("").empty()) {
    return failure(ErrorCode::bad_workspace, "The git repository at {} ignores {}. Run git init there.", found.top,
                   folder_);
  }
  return found;
}

}  // namespace subagentd
