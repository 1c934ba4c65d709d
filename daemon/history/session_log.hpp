#pragma once

#include <functional>

#include "store/store.hpp"

namespace subagentd::history {

enum class Depth : std::uint8_t { alone, with_subagents };

/// Gets an event, and the same as it is stored. A failure ends the reading.
using EventReader = std::function<Result<void>(const protocol::Event& event, std::string_view json)>;

/// A session's events, in order, picked from the log of its tree.
Result<void> read_log(sqlite::Database& database, const protocol::SessionInfo& session, Depth depth,
                      const EventReader& reader);

}  // namespace subagentd::history
