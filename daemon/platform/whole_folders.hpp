#pragma once

#include <cstdint>
#include <string>

#include "platform/fd.hpp"

/// Blocking operations on a folder with all that it holds. None follows a link.
namespace subagentd::files {

/// It is no failure if there is none.
Result<void> remove_folder(const std::string& folder);

/// A file with several hard links counts with its share. What cannot be read counts as nothing.
std::int64_t bytes_under(const std::string& folder);

enum class Sharing : std::uint8_t { shared, exclusive };

/// Waits for an advisory lock, between threads and processes, which lasts as long as the descriptor.
Result<Fd> lock_folder(const std::string& folder, Sharing sharing);

}  // namespace subagentd::files
