#pragma once

#include "base/task.hpp"
#include "platform/keeper_order.hpp"
#include "platform/sandbox_view.hpp"

/// Runs a command under bubblewrap. What it may see and do is decided elsewhere.
namespace subagentd::sandbox {

enum class Network : std::uint8_t { none, shared };
/// A `bare` sandbox starts a millisecond sooner. It has no terminals, /dev/full or /dev/shm, and the command is its
/// process 1.
enum class Fittings : std::uint8_t { bare, usual };

/// Blocks. The machine with no socket to be seen, and with temporary folders of the command's own.
View view_of_machine(const Environment& env);

/// What to give Process in order to run `command` with no privileges, seeing only its own processes and `mounts`.
keeper::Order confine(const Command& command, View::Mounts mounts, Network network, Fittings fittings);

/// Tries to start a sandbox. The error says why none can start, and the cure.
Task<Result<void>> probe();

}  // namespace subagentd::sandbox
