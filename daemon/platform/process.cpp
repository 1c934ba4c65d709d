#include "platform/process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "platform/files.hpp"
#include "platform/keeper.hpp"

namespace subagentd {
namespace {

constexpr std::size_t kept_error_bytes = 2048;

}  // namespace

Result<std::unique_ptr<Process>> Process::start(const Command& command, Errors errors, const Fd& input,
                                                const Preparation& preparation) {
  Fd error_file(errors == Errors::apart ? memfd_create("errors", MFD_CLOEXEC) : -1);
  auto process = start(command, error_file, input, preparation);
  if (process) (*process)->errors_ = std::move(error_file);
  return process;
}

Result<std::unique_ptr<Process>> Process::start(const Command& command, const Fd& errors, const Fd& input,
                                                const Preparation& preparation) {
  auto pipe = Pipe::open();
  if (!pipe) return failure(pipe.error());
  fcntl(pipe->read_end.get(), F_SETFL, O_NONBLOCK);
  auto line = keeper::start({command, preparation}, pipe->write_end, errors ? errors : pipe->write_end, input);
  if (!line) return failure(line.error());
  return std::make_unique<Process>(std::move(*line), std::move(pipe->read_end));
}

Process::Process(Fd keeper, Fd output)
    : keeper_(std::move(keeper)),
      output_(std::move(output)),
      keeper_watch_(keeper_.get()),
      output_watch_(output_.get()) {
  keeper_watch_.when(loop::Ready::readable, [this] {
    exited_ = true;
    changed_.notify_all();
  });
}

Task<std::string> Process::read(std::stop_token stop) {
  static std::array<char, 64 << 10> shared_buffer;
  co_await loop::yield();  // A command can print faster than we read.
  while (!stop.stop_requested()) {
    const auto count = ::read(output_.get(), shared_buffer.data(), shared_buffer.size());
    if (count > 0) co_return std::string(shared_buffer.data(), static_cast<std::size_t>(count));
    if (exited_) break;
    if (count < 0) output_watch_.when(loop::Ready::readable, [this] { changed_.notify_all(); });
    co_await changed_.wait(stop);
  }
  co_return std::string();
}

Task<Process::Exit> Process::finish() {
  shutdown(keeper_.get(), SHUT_WR);
  while (!exited_) co_await changed_.wait();

  int status = W_EXITCODE(0, SIGKILL);  // If the keeper says nothing, it was killed itself.
  std::ignore = recv(keeper_.get(), &status, sizeof status, MSG_DONTWAIT);
  Exit exit;
  if (WIFEXITED(status)) exit.code = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) exit.signal = WTERMSIG(status);
  if (errors_ && lseek(errors_.get(), 0, SEEK_SET) == 0) {
    std::ignore = files::read_some(errors_, exit.errors, kept_error_bytes);
  }
  co_return exit;
}

}  // namespace subagentd
