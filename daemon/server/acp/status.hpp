#pragma once

#include "server/acp/options.hpp"
#include "server/acp/outlet.hpp"

/// What a client shows around a conversation: its title, options, plan, usage and notices.
namespace subagentd::acp {

void follow_status(Outlet& outlet, const Options& options, const Session& session, const protocol::Event& event);

void send_notice(Outlet& outlet, const Session& session, const protocol::Notice& notice);

}  // namespace subagentd::acp
