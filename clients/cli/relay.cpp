#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "cli/connection.hpp"
#include "cli/terminal.hpp"

namespace subagentd::cli {
namespace {

void copy_until_end(int from, int to) {
  std::vector<char> buffer(32 << 10);
  for (std::string_view bytes; !(bytes = read_some(from, buffer)).empty() && write_all(to, bytes);) continue;
}

}  // namespace

Outcome relay(Host& host, const CommonOptions& common, Speaking speaking) {
  const int signals = host.stop_signals();
  const auto connection = Connection::open(host, common, speaking);
  if (!connection) return failure(connection.error());
  std::array<int, 2> output_ended{};
  if (pipe(output_ended.data()) != 0) return failure(ErrorCode::io_failed, "Cannot make a pipe.");

  // Either thread may be blocked for good when we leave, so each has descriptors of its own and is never joined.
  const int socket = (*connection)->descriptor();
  std::thread([to = dup(socket)] {
    copy_until_end(STDIN_FILENO, to);
    shutdown(to, SHUT_WR);  // The replies still come.
  }).detach();
  std::thread([from = dup(socket), ended = output_ended[1]] {
    copy_until_end(from, STDOUT_FILENO);
    close(ended);
  }).detach();

  // With no events asked for, standard output reports only that its reader has gone.
  std::array<pollfd, 3> ends{{{output_ended[0], POLLIN}, {signals, POLLIN}, {STDOUT_FILENO, 0}}};
  while (poll(ends.data(), ends.size(), -1) < 0) continue;
  shutdown(socket, SHUT_RDWR);
  if (common.standalone || ends[0].revents == 0) return ExitCode::success;

  const auto still_there = host.connect(Target::running_daemon);
  if (!still_there) return failure(ErrorCode::io_failed, "The daemon has gone.");
  close(*still_there);
  return ExitCode::success;
}

}  // namespace subagentd::cli
