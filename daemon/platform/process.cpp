#include "platform/process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "platform/files.hpp"

namespace subagentd {
namespace {

constexpr std::size_t kept_error_bytes = 2048;

void kill_and_reap(pid_t pid) {
  kill(-pid, SIGKILL);
  waitpid(pid, nullptr, 0);
}

}  // namespace

Result<std::unique_ptr<Process>> Process::start(const Command& command, Errors errors) {
  auto pipe = Pipe::open();
  if (!pipe) return failure(pipe.error());
  fcntl(pipe->read_end.get(), F_SETFL, O_NONBLOCK);
  Fd error_file(errors == Errors::apart ? memfd_create("errors", MFD_CLOEXEC) : -1);

  const auto pid = spawn(command, pipe->write_end, error_file ? error_file : pipe->write_end);
  if (!pid) return failure(pid.error());
  // glibc 2.36 declares pidfd_open without C linkage.
  Fd handle(static_cast<int>(syscall(SYS_pidfd_open, *pid, 0)));
  if (!handle) {
    auto error = system_failure("watch", command.arguments[0]);
    kill_and_reap(*pid);
    return error;
  }
  return std::make_unique<Process>(*pid, std::move(handle), std::move(pipe->read_end), std::move(error_file));
}

Process::Process(pid_t pid, Fd handle, Fd output, Fd errors)
    : pid_(pid),
      handle_(std::move(handle)),
      output_(std::move(output)),
      errors_(std::move(errors)),
      handle_watch_(handle_.get()),
      output_watch_(output_.get()) {
  handle_watch_.when(loop::Ready::readable, [this] {
    exited_ = true;
    kill(-pid_, SIGKILL);  // It is not reaped yet, so the id is still its own.
    changed_.notify_all();
  });
}

Process::~Process() {
  if (!reaped_) kill_and_reap(pid_);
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
  // The pipe ends when its last writer has gone. Until then, something of this command is alive.
  char byte = 0;
  if (!exited_ || ::read(output_.get(), &byte, 1) != 0) {
    kill(-pid_, SIGKILL);
    const auto sweep = [this] {
      kill_session(pid_);
      return true;
    };
    co_await loop::offload(sweep);
  }
  while (!exited_) co_await changed_.wait();

  int status = 0;
  waitpid(pid_, &status, 0);
  reaped_ = true;
  Exit exit;
  if (WIFEXITED(status)) exit.code = WEXITSTATUS(status);
  if (WIFSIGNALED(status)) exit.signal = WTERMSIG(status);
  if (errors_ && lseek(errors_.get(), 0, SEEK_SET) == 0) {
    std::ignore = files::read_some(errors_, exit.errors, kept_error_bytes);
  }
  co_return exit;
}

}  // namespace subagentd
