// What runs in the keepers, and in the process that they are forked from. Each has one thread.

#include "platform/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <charconv>
#include <chrono>
#include <csignal>

#include "platform/files.hpp"
#include "platform/placeholders.hpp"
#include "platform/sandbox_filter.hpp"
#include "platform/socket.hpp"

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

Order read_order(const Fd& file) {
  std::string bytes;
  while (files::read_some(file, bytes, 16 << 10).value_or(0) > 0) continue;
  return decode(bytes);
}

Result<int> run(Order order, std::vector<Fd>& descriptors) {
  auto& [command, preparation] = order;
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

bool is_order(const std::vector<Fd>& descriptors) { return descriptors.size() >= first_attachment_slot; }

bool has_children() { return waitpid(-1, nullptr, WNOHANG) >= 0; }

/// Runs one command after another, for as long as they come and none leaves its mark on this process.
[[noreturn]] void keep(std::vector<Fd> descriptors, const Fd& nursery) {
  dup2(STDOUT_FILENO, STDIN_FILENO);
  std::ignore = std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  while (is_order(descriptors)) {
    auto order = read_order(descriptors[order_slot]);
    const bool restricts_keeper = order.preparation.shut_out_abstract_sockets;
    const auto outcome = run(std::move(order), descriptors);
    const bool is_free = !restricts_keeper && !has_children() && send(nursery.get(), "", 1, MSG_NOSIGNAL) == 1;
    report(descriptors, outcome);
    descriptors.clear();
    if (is_free) descriptors = receive_descriptors(nursery.get());
  }
  _exit(0);
}

/// Only if it has said that it is free.
bool pass_to_keeper(const Fd& keeper, const std::vector<Fd>& descriptors) {
  std::vector<int> numbers;
  for (const auto& each : descriptors) numbers.push_back(each.get());
  char is_free = 0;
  return keeper && recv(keeper.get(), &is_free, 1, MSG_DONTWAIT) == 1 && send_descriptors(keeper, numbers);
}

/// Gives the socket on which it takes further orders.
Fd start_keeper(std::vector<Fd> descriptors) {
  auto ends = connected_pair();
  const auto pid = ends ? fork() : -1;
  if (pid > 0) return std::move(ends->first);
  if (pid < 0) {
    report(descriptors, system_failure("start", "a process"));
    return {};
  }
  ends->first = Fd();
  keep(std::move(descriptors), ends->second);
}

}  // namespace

int serve() {
  // Whoever stops every process named subagentd must not stop those that clear up after it.
  prctl(PR_SET_NAME, "command-keeper");
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::ignore = std::signal(SIGCHLD, SIG_IGN);  // Keepers need no reaping.
  for (Fd latest;;) {
    auto descriptors = receive_descriptors(STDIN_FILENO);
    if (!is_order(descriptors)) return 0;
    if (pass_to_keeper(latest, descriptors)) continue;
    latest = Fd();  // Before the fork, or the new keeper would hold it open. Its own keeper then leaves when done.
    latest = start_keeper(std::move(descriptors));
  }
}

}  // namespace subagentd::keeper
