#pragma once

#include "engine/forest.hpp"
#include "engine/services.hpp"
#include "protocol/messages/change_methods.hpp"

namespace subagentd {

/// Undoes the changes of one session and its descendants, or redoes them.
/// A file is taken back whole or not at all: one that has been changed since in the same place, or that has unsaved
/// changes in an editor, is a conflict.
Task<Result<protocol::UndoSession::Reply>> undo_changes(Services& services, SessionHandle handle,
                                                        protocol::UndoSession request, Environment env);

}  // namespace subagentd
