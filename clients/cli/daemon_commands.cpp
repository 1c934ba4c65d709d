#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/connection.hpp"
#include "cli/terminal.hpp"
#include "protocol/messages/daemon_methods.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr int exit_patience_ms = 5000;

/// So that what runs next finds the store closed and the socket free.
void wait_for_exit(std::int64_t pid) {
  pollfd process{.fd = static_cast<int>(syscall(SYS_pidfd_open, pid, 0)), .events = POLLIN};
  if (process.fd < 0) return;
  poll(&process, 1, exit_patience_ms);
  close(process.fd);
}

}  // namespace

Outcome show_status(Host& host, const CommonOptions& common) {
  const auto descriptor = host.connect(Target::running_daemon);
  if (!descriptor && descriptor.error().code == ErrorCode::not_found) {
    return failure(ErrorCode::not_found, "The daemon is not running. It starts by itself when it is needed.");
  }
  if (!descriptor) return failure(descriptor.error());
  const auto status = Connection(*descriptor).call(GetStatus());
  if (!status) return failure(status.error());

  const auto report = common.json
                          ? encode(*status).text + '\n'
                          : fmt::format(
                                "subagentd {} is running (pid {}, up {})\n"
                                "running turns    {}\n"
                                "background jobs  {}\n"
                                "waiting for you  {}\n"
                                "other clients    {}\n"
                                "socket           {}\n"
                                "data             {}\n"
                                "log              {}\n",
                                status->version, status->pid, duration_text(status->uptime_ms), status->running_turns,
                                status->running_jobs, status->pending, status->clients - 1, status->socket.value_or(""),
                                status->data_folder, status->log_file);
  return succeed_with(report);
}

Outcome stop_daemon(Host& host) {
  const auto descriptor = host.connect(Target::running_daemon);
  if (!descriptor && descriptor.error().code == ErrorCode::not_found) {
    complain("The daemon is not running.");
    return ExitCode::success;
  }
  if (!descriptor) return failure(descriptor.error());
  Connection connection(*descriptor);
  const auto status = connection.call(GetStatus());
  const auto stopping = status.and_then([&](const auto&) { return connection.call(StopDaemon()); });
  if (!stopping) return failure(stopping.error());
  connection.wait_until_closed();
  wait_for_exit(status->pid);
  if (status->running_turns > 0) complain(fmt::format("Running turns were interrupted: {}.", status->running_turns));
  return ExitCode::success;
}

}  // namespace subagentd::cli
