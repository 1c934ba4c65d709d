#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "protocol/error.hpp"

namespace subagentd {

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int descriptor) : descriptor_(descriptor) {}
  Fd(Fd&& other) noexcept : descriptor_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    const Fd old(std::exchange(descriptor_, other.release()));
    return *this;
  }
  ~Fd() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  explicit operator bool() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_ = -1;
};

/// "Cannot VERB SUBJECT: reason."
inline Failure system_failure(std::string_view verb, std::string_view subject, int number = errno) {
  return failure(number == ENOENT ? ErrorCode::not_found : ErrorCode::io_failed, "Cannot {} {}: {}.", verb, subject,
                 std::generic_category().message(number));
}

}  // namespace subagentd
