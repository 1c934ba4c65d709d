#pragma once

#include <stop_token>

#include "mcp/caller.hpp"
#include "protocol/json/value.hpp"
#include "protocol/json/writer.hpp"

namespace subagentd::mcp {

/// Answers `elicitation/create`. The user is asked whether to answer at all, and then for each field in turn.
/// Nothing is sent that they did not type, or accept as a default that they were shown.
Task<RawJson> fill_form(Json params, Caller& caller, std::stop_token stop);

}  // namespace subagentd::mcp
