#pragma once

#include "engine/turn.hpp"

/// Which subagents a turn may start, and how its model is told of them.
namespace subagentd {

/// The daemon enforces this, whatever the model asks for. No name means `general`, with the caller's tools.
Result<const Agent*> agent_for_task(const Turn& caller, const std::optional<std::string>& name);

/// Whether the user's text in this turn names the agent, after `prefix`.
bool user_has_named(const Turn& turn, const Agent& agent, std::string_view prefix = "");

/// For the system prompt: under 16 KB, however many agents there are.
std::string roster_of(const Turn& turn);
/// If it does not fit, descriptions are shortened, and the model gets a tool to search them.
bool roster_fits(const Catalog& catalog);
std::string search_roster(const Turn& turn, std::string_view query);

}  // namespace subagentd
