#pragma once

#include <cstdint>
#include <string>

#include "base/environment.hpp"
#include "platform/fd.hpp"

namespace subagentd::this_process {

/// Call first. Opens any standard descriptor that is closed, so that no file of ours takes its number, and turns a
/// broken pipe or a full quota into an error instead of a death.
void prepare();

Environment environment();
Result<std::string> executable();
/// When the running executable was last modified, even if it has been replaced since.
std::int64_t built_ms();

/// From now on SIGINT, SIGTERM and SIGHUP only make this descriptor readable. Call it before any thread starts.
Fd catch_stop_signals();

void release_free_memory();

/// Lets go of whoever started us and reads our output.
void close_output();

}  // namespace subagentd::this_process
