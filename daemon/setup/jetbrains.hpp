#pragma once

#include "base/environment.hpp"
#include "base/task.hpp"
#include "protocol/error.hpp"
#include "protocol/messages/setup_methods.hpp"

namespace subagentd::setup {

/// Other agents, and whatever else the user has put in our own entry, stay as they are and in their order.
Task<Result<protocol::RegisterWithJetBrains::Reply>> register_with_jetbrains(std::string program, Environment env);

}  // namespace subagentd::setup
