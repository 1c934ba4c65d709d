#pragma once

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

namespace subagentd::cli {

/// Takes one signal from a signalfd that is readable.
inline int read_signal(int descriptor) {
  signalfd_siginfo signal{};
  return read(descriptor, &signal, sizeof signal) > 0 ? static_cast<int>(signal.ssi_signo) : 0;
}

/// A signalfd that is readable when the terminal has changed size. Make it before any thread starts.
class Resizes {
 public:
  Resizes() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGWINCH);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    descriptor_ = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
  }
  Resizes(const Resizes&) = delete;
  Resizes& operator=(const Resizes&) = delete;
  ~Resizes() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

 private:
  int descriptor_ = -1;
};

}  // namespace subagentd::cli
