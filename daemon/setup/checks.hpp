#pragma once

#include "engine/services.hpp"
#include "protocol/messages/setup_methods.hpp"

namespace subagentd::setup {

/// What `doctor` tries. Each thing is used as an agent would use it, and not just looked for.
Task<protocol::RunChecks::Reply> run_checks(Services& services, protocol::RunChecks request, Environment env,
                                            std::stop_token stop);

}  // namespace subagentd::setup
