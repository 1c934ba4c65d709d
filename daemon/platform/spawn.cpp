#include "platform/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>

#include <array>
#include <csignal>

#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Result<Pipe> Pipe::open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("make", "a pipe");
  return Pipe{Fd(ends[0]), Fd(ends[1])};
}

Result<std::string> find_program(const Command& command) {
  for (const auto& argument : command.arguments) {
    if (argument.find('\0') != std::string::npos) return failure(ErrorCode::invalid_params, "It holds a NUL byte.");
  }
  const auto& name = command.arguments.at(0);
  if (name.starts_with('/')) return name;
  const auto search = fmt::format("{}:/usr/local/bin:/usr/bin:/bin", command.env["PATH"]);
  std::optional<std::string> in_workspace;
  for (std::string_view rest = search; !rest.empty();) {
    const auto folder = text::take_until(rest, ':');
    // A relative entry would run whatever a cloned repository put there.
    auto path = files::join(folder, name);
    if (!folder.starts_with('/') || access(path.c_str(), X_OK) != 0) continue;
    // A sandboxed command can plant a program in an activated .venv/bin, so such a folder comes last.
    if (command.folder == "/" || !files::is_within(folder, command.folder)) return path;
    if (!in_workspace) in_workspace = std::move(path);
  }
  if (in_workspace) return *in_workspace;
  return failure(ErrorCode::not_found, "The program {} is not installed, or not on PATH.", name);
}

Result<pid_t> spawn(const Command& command, const Fd& output, const Fd& errors, const Fd& input,
                    std::span<const Fd> more) {
  auto arguments = command.arguments;
  const auto program = find_program(command);
  if (!program) return failure(program.error());
  std::vector<std::string> variables;
  for (const auto& [name, value] : command.env.variables()) variables.push_back(fmt::format("{}={}", name, value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  if (input) {
    posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  } else {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  int next = STDERR_FILENO + 1;
  for (const auto& each : more) posix_spawn_file_actions_adddup2(&actions, each.get(), next++);
  posix_spawn_file_actions_addclosefrom_np(&actions, next);
  posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error = posix_spawn(&pid, program->c_str(), &actions, &attributes, pointers_to(arguments).data(),
                                pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return system_failure("run", fmt::format("{} in {}", *program, command.folder), error);
  return pid;
}

}  // namespace subagentd
