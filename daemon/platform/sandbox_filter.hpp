#pragma once

#include <string>

#include "protocol/error.hpp"

/// What mounts and namespaces cannot keep from a command.
namespace subagentd::sandbox {

/// Abstract Unix sockets, such as X11's, have no file to hide: they come with the machine's network. From Linux 6.12,
/// Landlock can keep this process and its descendants from all but their own.
bool can_shut_out_abstract_sockets();
Result<void> shut_out_abstract_sockets();

enum class UnixSockets : std::uint8_t { allowed, refused };

/// A seccomp program, as bubblewrap reads it. It refuses the kernel's keyrings, sockets to a virtual machine's host,
/// and what would get around those checks: io_uring, and the system calls of another architecture.
std::string system_call_filter(UnixSockets unix_sockets);

}  // namespace subagentd::sandbox
