// The daemon's side of keeper.hpp.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "platform/files.hpp"
#include "platform/keeper.hpp"
#include "platform/socket.hpp"
#include "platform/this_process.hpp"

namespace subagentd::keeper {
namespace {

/// Only what this program needs in order to load: no keys.
Environment loader_variables() {
  auto variables = this_process::environment().variables();
  std::erase_if(variables, [](const auto& each) {
    return !each.first.starts_with("LD_") && !each.first.ends_with("SAN_OPTIONS");
  });
  variables.emplace("LD_BIND_NOW", "1");  // Else each keeper would look the same functions up again.
  return Environment(std::move(variables));
}

/// The process that keepers are forked from.
class Nursery {
 public:
  Result<void> send(std::span<const int> descriptors) {
    if (socket_ && send_descriptors(socket_, descriptors)) return {};
    if (!socket_ || errno == EPIPE || errno == ECONNRESET) {
      if (auto started = start(); !started) return started;
      if (send_descriptors(socket_, descriptors)) return {};
    }
    return system_failure("start", "a command");
  }

 private:
  Result<void> start() {
    if (pid_ != 0) waitpid(std::exchange(pid_, 0), nullptr, WNOHANG);
    auto ends = connected_pair();
    if (!ends) return failure(ends.error());
    const Fd nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    // That link leads to this very program, even after an upgrade has replaced its file.
    const Command command{{"/proc/self/exe", std::string(argument)}, "/", loader_variables()};
    const auto pid = spawn(command, nowhere, nowhere, ends->second);
    if (!pid) return failure(pid.error());
    pid_ = *pid;
    socket_ = std::move(ends->first);
    return {};
  }

  Fd socket_;
  pid_t pid_ = 0;
};

}  // namespace

Result<Fd> start(Order order, const Fd& output, const Fd& errors, const Fd& input) {
  static Nursery nursery;
  auto program = find_program(order.command);
  if (!program) return failure(program.error());
  order.command.arguments[0] = std::move(*program);
  auto line = connected_pair();
  if (!line) return failure(line.error());

  std::vector<std::string> contents{encode(order)};
  std::ranges::move(order.preparation.attachments, std::back_inserter(contents));
  std::vector<Fd> held;
  for (const auto& content : contents) {
    const auto& file = held.emplace_back(memfd_create("order", MFD_CLOEXEC));
    if (!file) return system_failure("start", "a command");
    if (auto written = files::write_all(file, content); !written) return failure(written.error());
    lseek(file.get(), 0, SEEK_SET);
  }
  const Fd nothing(input ? -1 : open("/dev/null", O_RDONLY | O_CLOEXEC));
  std::vector descriptors{line->second.get(), held[0].get(), (input ? input : nothing).get(), output.get(),
                          errors.get()};
  for (const auto& attachment : std::span(held).subspan(1)) descriptors.push_back(attachment.get());
  return nursery.send(descriptors).map([&] { return std::move(line->first); });
}

}  // namespace subagentd::keeper
