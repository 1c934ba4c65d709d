#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "platform/fd.hpp"

namespace subagentd {

/// Named locks between processes, any number on one file. The kernel frees them when their holder dies.
class LockFile {
 public:
  static Result<LockFile> open(const std::string& path);

  bool try_lock(std::string_view name) const;
  /// Blocks, so not on the loop.
  bool lock(std::string_view name, std::chrono::milliseconds patience) const;
  void unlock(std::string_view name) const;

 private:
  explicit LockFile(Fd file) : file_(std::move(file)) {}
  bool set(std::string_view name, short type) const;

  Fd file_;
};

}  // namespace subagentd
