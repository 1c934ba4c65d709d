#include "platform/run.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>

#include "platform/files.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_output_bytes = 256 << 20;
constexpr std::size_t max_error_bytes = 8 << 10;

/// Reads until the program closes its output.
Result<std::string> collect(const Fd& from, std::string_view program, std::chrono::seconds time_limit) {
  using std::chrono::steady_clock;
  const auto deadline = steady_clock::now() + time_limit;
  std::string output;
  while (output.size() <= max_output_bytes) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now()).count();
    pollfd readable{.fd = from.get(), .events = POLLIN};
    if (left <= 0 || poll(&readable, 1, static_cast<int>(left)) == 0) {
      return failure(ErrorCode::io_failed, "{} took over {} s.", program, time_limit.count());
    }
    if (files::read_some(from, output, 16 << 10).value_or(0) == 0) return output;
  }
  return failure(ErrorCode::too_large, "{} printed over {} MiB.", program, max_output_bytes >> 20);
}

}  // namespace

Environment with_system_path_first(const Environment& env) {
  auto variables = env.variables();
  variables["PATH"].insert(0, "/usr/local/bin:/usr/bin:/bin:/run/current-system/sw/bin:");
  return Environment(std::move(variables));
}

Result<Finished> run_program(const Command& command, std::string_view input, std::chrono::seconds time_limit) {
  // Files in memory, unlike pipes, need no one to attend to them meanwhile.
  const Fd input_file(memfd_create("input", MFD_CLOEXEC));
  const Fd error_file(memfd_create("errors", MFD_CLOEXEC));
  auto pipe = files::write_all(input_file, input).and_then(Pipe::open);
  if (!pipe) return failure(pipe.error());
  lseek(input_file.get(), 0, SEEK_SET);
  const auto pid = spawn(command, pipe->write_end, error_file, input_file);
  if (!pid) return failure(pid.error());
  pipe->write_end = Fd();

  auto output = collect(pipe->read_end, command.arguments[0], time_limit);
  if (!output) kill(-*pid, SIGKILL);
  int status = 0;
  waitpid(*pid, &status, 0);
  if (!output) return failure(output.error());
  Finished finished{WIFEXITED(status) ? WEXITSTATUS(status) : -1, std::move(*output)};
  lseek(error_file.get(), 0, SEEK_SET);
  std::ignore = files::read_some(error_file, finished.errors, max_error_bytes);
  return finished;
}

}  // namespace subagentd
