#pragma once

#include "engine/forest.hpp"
#include "engine/services.hpp"
#include "protocol/messages/change_methods.hpp"
#include "protocol/messages/editor_methods.hpp"

/// Showing the changes of one session and its descendants, apart from everyone else's.
namespace subagentd {

Task<Result<protocol::DiffSession::Reply>> diff_changes(Services& services, SessionHandle handle,
                                                        protocol::DiffSession request, Environment env);
Task<Result<protocol::Comparison>> compare_file(Services& services, SessionHandle handle, std::string path,
                                                Environment env);

}  // namespace subagentd
