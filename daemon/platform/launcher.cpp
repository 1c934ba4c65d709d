#include "platform/launcher.hpp"

#include <poll.h>

#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "platform/socket.hpp"
#include "platform/spawn.hpp"
#include "platform/this_process.hpp"
#include "protocol/text.hpp"

namespace subagentd::launcher {
namespace {

constexpr std::chrono::milliseconds patience = std::chrono::seconds(20);

Result<LockFile> open_locks(const Environment& env) {
  const auto socket = locations::socket(env);
  // A folder that the user named may be anyone's, such as /tmp. The socket itself is private in any case.
  if (env[locations::socket_variable].empty()) {
    if (auto made = files::make_private_folder(std::string(files::folder_of(socket))); !made)
      return failure(made.error());
  }
  return LockFile::open(socket + ".lock");
}

/// The daemon closes its output once it listens. What it wrote before that is why it could not.
Result<std::string> start_daemon(const Environment& env) {
  const auto executable = this_process::executable();
  if (!executable) return failure(executable.error());
  auto pipe = Pipe::open();
  if (!pipe) return failure(pipe.error());
  const auto pid = spawn({{*executable, "serve", "--on-demand"}, "/", env}, pipe->write_end, pipe->write_end);
  if (!pid) return failure(pid.error());
  pipe->write_end = Fd();

  std::string complaint;
  pollfd output{.fd = pipe->read_end.get(), .events = POLLIN};
  while (poll(&output, 1, static_cast<int>(patience.count())) > 0) {
    if (files::read_some(pipe->read_end, complaint, 4096).value_or(0) == 0) break;
  }
  return complaint;
}

}  // namespace

Result<LockFile> become_daemon(const Environment& env) {
  const auto socket = locations::socket(env);
  auto locks = open_locks(env);
  if (!locks || locks->try_lock("daemon")) return locks;
  // A holder that does not answer is on its way in or out.
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!connect_to(socket) && std::chrono::steady_clock::now() < deadline) {
    if (locks->lock("daemon", std::chrono::milliseconds(20))) return locks;
  }
  return failure(ErrorCode::conflict, "A daemon is already running on {}. `subagentd stop` ends it.", socket);
}

Result<Fd> connect_or_start(const Environment& env) {
  const auto socket = locations::socket(env);
  const auto is_final = [](const Result<Fd>& connection) {
    return connection || connection.error().code != ErrorCode::not_found;
  };
  if (auto connection = connect_to(socket); is_final(connection)) return connection;

  const auto locks = open_locks(env);
  if (!locks) return failure(locks.error());
  locks->lock("start", patience);  // Without it, the daemons themselves still settle which one stays.
  if (auto connection = connect_to(socket); is_final(connection)) return connection;

  const auto complaint = start_daemon(env);
  if (!complaint) return failure(complaint.error());
  auto connection = connect_to(socket);
  if (connection || complaint->empty()) return connection;
  return failure(ErrorCode::io_failed, "The daemon could not start. {}", text::trim(*complaint));
}

}  // namespace subagentd::launcher
