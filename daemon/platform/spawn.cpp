#include "platform/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>

#include <array>
#include <charconv>
#include <csignal>
#include <thread>

#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

Result<std::string> find_program(const std::string& name, const Environment& env) {
  if (name.starts_with('/')) return name;
  const auto search = fmt::format("{}:/usr/local/bin:/usr/bin:/bin", env["PATH"]);
  for (std::string_view rest = search; !rest.empty();) {
    const auto folder = text::take_until(rest, ':');
    // A relative entry would run whatever a cloned repository put there.
    auto path = files::join(folder, name);
    if (folder.starts_with('/') && access(path.c_str(), X_OK) == 0) return path;
  }
  return failure(ErrorCode::not_found, "The program {} is not installed, or not on PATH.", name);
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

bool is_running(pid_t pid) {
  const auto stat = files::read(fmt::format("/proc/{}/stat", pid), 4096);
  return stat && stat->find(") Z ", stat->rfind(')')) == std::string::npos;
}

/// Says whether there was any to kill.
bool kill_members(pid_t session) {
  const auto entries = files::list("/proc", SIZE_MAX);
  if (!entries) return false;
  bool found = false;
  for (const auto& [name, kind] : *entries) {
    pid_t pid = 0;
    std::from_chars(name.data(), name.data() + name.size(), pid);
    if (pid > 0 && getsid(pid) == session && is_running(pid)) found |= kill(pid, SIGKILL) == 0;
  }
  return found;
}

}  // namespace

Result<Pipe> Pipe::open() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("make", "a pipe");
  return Pipe{Fd(ends[0]), Fd(ends[1])};
}

Result<pid_t> spawn(const Command& command, const Fd& output, const Fd& errors, const Fd& input) {
  auto arguments = command.arguments;
  for (const auto& argument : arguments) {
    if (argument.find('\0') != std::string::npos) return failure(ErrorCode::invalid_params, "It holds a NUL byte.");
  }
  const auto program = find_program(arguments.at(0), command.env);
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
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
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

void kill_session(pid_t leader) {
  // Programs such as timeout leave the process group, but not the session. One stuck in the kernel is given up on.
  constexpr int max_rounds = 500;
  for (int round = 0; round < max_rounds && kill_members(leader); ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace subagentd
