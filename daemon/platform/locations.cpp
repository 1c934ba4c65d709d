#include "platform/locations.hpp"

#include <pwd.h>

#include "platform/files.hpp"

namespace subagentd::locations {
namespace {

/// The specification says to ignore a relative path.
std::string ours_in(const Environment& env, std::string_view variable, std::string_view default_in_home) {
  const auto base =
      env[variable].starts_with('/') ? std::string(env[variable]) : files::join(home(env), default_in_home);
  return files::join(base, "subagentd");
}

}  // namespace

std::string home(const Environment& env) {
  if (env["HOME"].starts_with('/')) return std::string(env["HOME"]);
  static const std::string of_account = [] {
    const passwd* account = getpwuid(geteuid());  // NOLINT(concurrency-mt-unsafe): only here, and only once.
    return account != nullptr ? account->pw_dir : "/";
  }();
  return of_account;
}

std::string config_folder(const Environment& env) { return ours_in(env, "XDG_CONFIG_HOME", ".config"); }

std::string data_folder(const Environment& env) { return ours_in(env, "XDG_DATA_HOME", ".local/share"); }

std::string log_file(const Environment& env) { return files::join(data_folder(env), "daemon.log"); }

// As GLib does without a runtime folder. A name under /tmp could be taken by another user first.
std::string runtime_folder(const Environment& env) { return ours_in(env, "XDG_RUNTIME_DIR", ".cache"); }

std::string socket(const Environment& env) {
  if (!env[socket_variable].empty()) return std::string(env[socket_variable]);
  return files::join(runtime_folder(env), "daemon.sock");
}

std::string project_folder(std::string_view workspace) { return files::join(workspace, ".subagentd"); }

std::optional<std::string> repository_top(std::string path) {
  const auto is_file = [&](const char* name) {
    return files::status(files::join(path, name)).kind == files::Kind::file;
  };
  // Not just any `.git`: the sandbox puts an empty one there while a command runs.
  while (!is_file(".git") && !is_file(".git/HEAD")) {
    if (path == "/") return std::nullopt;
    path = std::string(files::folder_of(path));
  }
  return path;
}

}  // namespace subagentd::locations
