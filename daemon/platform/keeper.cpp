// What runs in the keepers, and in the process that they are forked from. Each has one thread.

#include "platform/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <array>
#include <charconv>
#include <chrono>
#include <csignal>

#include "platform/files.hpp"
#include "platform/placeholders.hpp"
#include "platform/sandbox_filter.hpp"

namespace subagentd::keeper {
namespace {

using namespace std::chrono_literals;

constexpr int could_not_run = W_EXITCODE(126, 0);
/// For a process that is stuck in the kernel.
constexpr auto patience = 5s;

sigset_t child_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  return signals;
}

/// Says whether there was any that we may kill: one that sudo started is not ours to.
/// Only our own children are safe to name, since their ids cannot be reused until we reap them.
bool kill_children() {
  bool killed = false;
  for (const auto& [name, kind] : files::list("/proc", SIZE_MAX).value_or(std::vector<files::Entry>())) {
    pid_t pid = 0;
    std::from_chars(name.data(), name.data() + name.size(), pid);
    siginfo_t ignored;
    if (pid <= 0 || waitid(P_PID, static_cast<id_t>(pid), &ignored, WEXITED | WNOHANG | WNOWAIT) != 0) continue;
    kill(-pid, SIGKILL);
    killed |= kill(pid, SIGKILL) == 0;
  }
  return killed;
}

class Keeper {
 public:
  explicit Keeper(pid_t command) : command_(command) {}

  /// Until the command has exited or the line has closed. It leaves the command unreaped, so its id stays its own.
  void wait(const Fd& line) const {
    const auto signals = child_signal();
    const Fd exits(signalfd(-1, &signals, SFD_NONBLOCK));
    std::array watched{pollfd{.fd = line.get(), .events = POLLIN}, pollfd{.fd = exits.get(), .events = POLLIN}};
    while (watched[0].revents == 0) {
      siginfo_t exited = {};
      waitid(P_ALL, 0, &exited, WEXITED | WNOHANG | WNOWAIT);
      if (exited.si_pid == command_) return;
      if (exited.si_pid != 0) {
        waitpid(exited.si_pid, nullptr, 0);
        continue;
      }
      poll(watched.data(), watched.size(), -1);
      signalfd_siginfo taken;
      std::ignore = read(exits.get(), &taken, sizeof taken);
    }
  }

  /// Gives the command's wait status. The children of whatever is killed become ours, for the next round.
  int end_all() {
    kill(-command_, SIGKILL);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    const auto signals = child_signal();
    const timespec moment{.tv_nsec = std::chrono::nanoseconds(2ms).count()};
    // Most often that was all, so give it a moment before reading through /proc.
    while (reap() && std::chrono::steady_clock::now() < deadline) {
      const bool one_exited = sigtimedwait(&signals, nullptr, &moment) > 0;
      if ((!one_exited || ++exits_ > exits_expected) && reap() && !kill_children()) break;
    }
    return status_;
  }

 private:
  static constexpr int exits_expected = 2;

  /// Says whether any child is left.
  bool reap() {
    for (;;) {
      int status = 0;
      const auto pid = waitpid(-1, &status, WNOHANG);
      if (pid <= 0) return pid == 0;
      if (pid == command_) status_ = status;
    }
  }

  pid_t command_;
  int status_ = W_EXITCODE(0, SIGKILL);
  int exits_ = 0;
};

Result<int> run(std::vector<Fd>& descriptors) {
  std::string bytes;
  while (files::read_some(descriptors[order_slot], bytes, 16 << 10).value_or(0) > 0) continue;
  auto [command, preparation] = decode(bytes);

  const auto placeholders = Placeholders::hold(command.folder, std::move(preparation.placeholders));
  if (!placeholders) return failure(placeholders.error());
  if (preparation.shut_out_abstract_sockets) {
    if (auto shut = sandbox::shut_out_abstract_sockets(); !shut) return failure(shut.error());
  }
  const auto pid = spawn(command, descriptors[output_slot], descriptors[errors_slot], descriptors[input_slot],
                         std::span(descriptors).subspan(first_attachment_slot));
  if (!pid) return failure(pid.error());
  descriptors.resize(line_slot + 1);

  Keeper keeper(*pid);
  keeper.wait(descriptors[line_slot]);
  return keeper.end_all();
}

void report(const std::vector<Fd>& descriptors, const Result<int>& outcome) {
  if (!outcome) std::ignore = files::write_all(descriptors[errors_slot], outcome.error().message + '\n');
  const int status = outcome.value_or(could_not_run);
  std::ignore = write(descriptors[line_slot].get(), &status, sizeof status);
}

[[noreturn]] void keep(std::vector<Fd> descriptors) {
  dup2(STDOUT_FILENO, STDIN_FILENO);
  std::ignore = std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  report(descriptors, run(descriptors));
  _exit(0);
}

/// A keeper is forked before its order comes, so that no command waits for that. False once no more orders will come.
bool hand_next_order_to_spare() {
  auto taken = Pipe::open();
  const auto pid = taken ? fork() : -1;
  if (pid > 0) {
    taken->write_end = Fd();
    char is_last = 0;
    return read(taken->read_end.get(), &is_last, 1) == 0;
  }
  const auto trouble = system_failure("start", "a process");
  auto descriptors = receive_descriptors(STDIN_FILENO);
  const bool is_order = descriptors.size() >= first_attachment_slot;
  if (pid < 0) {
    if (is_order) report(descriptors, trouble);
    return is_order;
  }
  if (!is_order) _exit(write(taken->write_end.get(), "!", 1) == 1 ? 0 : 1);
  *taken = Pipe();
  keep(std::move(descriptors));
}

}  // namespace

int serve() {
  // Whoever stops every process named subagentd must not stop those that clear up after it.
  prctl(PR_SET_NAME, "command-keeper");
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::ignore = std::signal(SIGCHLD, SIG_IGN);  // Keepers need no reaping.
  while (hand_next_order_to_spare()) continue;
  return 0;
}

}  // namespace subagentd::keeper
