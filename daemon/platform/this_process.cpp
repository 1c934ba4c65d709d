#include "platform/this_process.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/signalfd.h>

#include <csignal>

#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd::this_process {
namespace {

constexpr auto own_executable = "/proc/self/exe";

}  // namespace

void prepare() {
  for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; ++standard) {
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  std::ignore = std::signal(SIGCHLD, SIG_DFL);  // If it was ignored, no command would have an exit code.
  // Our few threads seldom allocate at once, and each arena would keep free memory of its own.
  mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): there is one thread yet.
}

Environment environment() {
  protocol::Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view value = *entry;
    const auto name = text::take_until(value, '=');
    variables.emplace(name, value);
  }
  return Environment(std::move(variables));
}

Result<std::string> executable() { return files::resolve(own_executable); }

std::int64_t built_ms() { return files::status(own_executable).stamp.modified_ns / 1'000'000; }

Fd catch_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (signal != SIGHUP || action.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // nohup means it.
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return Fd(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
}

void release_free_memory() { malloc_trim(0); }

void close_output() {
  const Fd nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  dup2(nowhere.get(), STDOUT_FILENO);
  dup2(nowhere.get(), STDERR_FILENO);
}

}  // namespace subagentd::this_process
