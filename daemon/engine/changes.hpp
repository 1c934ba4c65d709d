#pragma once

#include "engine/forest.hpp"
#include "engine/services.hpp"
#include "protocol/messages/change_methods.hpp"
#include "protocol/messages/editor_methods.hpp"

/// Showing and undoing the changes of one session and its descendants, apart from everyone else's.
namespace subagentd {

Task<Result<protocol::DiffSession::Reply>> diff_changes(Services& services, SessionHandle handle,
                                                        protocol::DiffSession request, Environment env);
Task<Result<protocol::Comparison>> compare_file(Services& services, SessionHandle handle, std::string path,
                                                Environment env);

/// A file is taken back whole or not at all: one that has been changed since in the same place, or that has unsaved
/// changes in an editor, is a conflict.
Task<Result<protocol::UndoSession::Reply>> undo_changes(Services& services, SessionHandle handle,
                                                        protocol::UndoSession request, Environment env);

}  // namespace subagentd
