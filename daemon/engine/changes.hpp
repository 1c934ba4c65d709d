#pragma once

#include "engine/forest.hpp"
#include "engine/services.hpp"
#include "protocol/messages/change_methods.hpp"

/// Showing and undoing the changes of one session and its descendants, apart from everyone else's.
namespace subagentd {

Task<Result<protocol::DiffSession::Reply>> diff_changes(Services& services, SessionHandle handle,
                                                        protocol::DiffSession request, Environment env);

/// A file is taken back whole or not at all: one that has been changed since, in the same place, is a conflict.
Task<Result<protocol::UndoSession::Reply>> undo_changes(Services& services, SessionHandle handle,
                                                        protocol::UndoSession request, Environment env);

}  // namespace subagentd
