#include "platform/socket.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>

#include "base/log.hpp"

namespace subagentd {
namespace {

Result<sockaddr_un> address_of(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) {
    return failure(ErrorCode::too_large, "The socket path {} is over {} bytes. Set XDG_RUNTIME_DIR to a shorter one.",
                   path, sizeof address.sun_path - 1);
  }
  path.copy(address.sun_path, path.size());
  return address;
}

const sockaddr* generic(const sockaddr_un& address) { return reinterpret_cast<const sockaddr*>(&address); }

bool is_same_user(const Fd& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

}  // namespace

Task<> until(loop::Watch& watch, loop::Ready ready, std::stop_token stop) {
  Signal signal;
  watch.when(ready, [&] { signal.notify_all(); });
  co_await signal.wait(stop);
  watch.when(ready, nullptr);
}

Task<std::string_view> Socket::read(std::stop_token stop) {
  static std::array<char, 64 << 10> shared_buffer;
  for (;;) {
    // Waiting first lets the others run, however fast this peer sends.
    co_await until(watch_, loop::Ready::readable, stop);
    if (stop.stop_requested()) co_return std::string_view();
    const auto count = recv(fd_.get(), shared_buffer.data(), shared_buffer.size(), MSG_DONTWAIT);
    if (count >= 0) co_return std::string_view(shared_buffer.data(), static_cast<std::size_t>(count));
    if (errno != EAGAIN) co_return std::string_view();
  }
}

std::optional<std::size_t> Socket::write(std::string_view bytes) {
  const auto count = send(fd_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count >= 0) return count;
  if (errno == EAGAIN) return 0;
  return std::nullopt;
}

Task<> Socket::writable(std::stop_token stop) { return until(watch_, loop::Ready::writable, std::move(stop)); }

Task<> Socket::hung_up(std::stop_token stop) { return until(watch_, loop::Ready::hung_up, std::move(stop)); }

Result<std::unique_ptr<Listener>> Listener::open(const std::string& path) {
  const auto address = address_of(path);
  if (!address) return failure(address.error());
  if (struct stat old = {}; lstat(path.c_str(), &old) == 0) {
    if (!S_ISSOCK(old.st_mode) && old.st_size > 0) {
      return failure(ErrorCode::conflict, "{} exists and is not a socket. Move it away.", path);
    }
    unlink(path.c_str());
  }
  Fd fd(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!fd || bind(fd.get(), generic(*address), sizeof *address) != 0 || chmod(path.c_str(), S_IRUSR | S_IWUSR) != 0 ||
      listen(fd.get(), SOMAXCONN) != 0) {
    return system_failure("listen on", path);
  }
  return std::make_unique<Listener>(std::move(fd), path);
}

Listener::~Listener() { unlink(path_.c_str()); }

Task<Fd> Listener::accept(std::stop_token stop) {
  while (!stop.stop_requested()) {
    Fd connection(accept4(fd_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (connection) {
      if (is_same_user(connection)) co_return connection;
    } else if (errno == EAGAIN) {
      co_await until(watch_, loop::Ready::readable, stop);
    } else {
      log::warning("{}", system_failure("accept", "a client").value().message);
      co_await sleep_for(std::chrono::milliseconds(200), stop);  // Out of descriptors, most likely.
    }
  }
  co_return Fd();
}

Result<Fd> connect_to(const std::string& path) {
  const auto address = address_of(path);
  if (!address) return failure(address.error());
  Fd fd(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!fd || connect(fd.get(), generic(*address), sizeof *address) != 0) {
    return system_failure("connect to", path, errno == ECONNREFUSED ? ENOENT : errno);
  }
  // A client hands over its whole environment, keys included.
  if (!is_same_user(fd)) return failure(ErrorCode::denied, "Another user's process is listening on {}.", path);
  return fd;
}

Result<std::pair<Fd, Fd>> connected_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return system_failure("make", "a socket");
  return std::pair(Fd(ends[0]), Fd(ends[1]));
}

}  // namespace subagentd
