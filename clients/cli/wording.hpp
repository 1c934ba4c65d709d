#pragma once

#include "protocol/messages/change_methods.hpp"

/// How several commands word the same things. All that these give is harmless.
namespace subagentd::cli {

/// Such as "3400 tokens, $0.0120".
std::string usage_text(const protocol::Usage& usage);
/// Such as "completed in 1.2 s, 3400 tokens, $0.0120".
std::string ending_text(const protocol::TurnResult& result);
/// Such as "main › general".
std::string path_text(const std::vector<std::string>& agent_path);

/// A line for each item, such as "changed: a.txt".
std::string labelled(std::string_view label, const std::vector<std::string>& items);
/// A sentence for each worktree that was kept, in the whole subtree.
std::vector<std::string> unmerged_work(const protocol::TurnResult& result);
/// A line for each file.
std::string undo_text(const protocol::UndoSession::Reply& reply, bool was_redo);

enum class Quote : std::uint8_t { prose, exact, diff };

/// Every row of the screen begins with a bar, so that none of it can pass for ours.
std::string quoted(std::string_view text, Quote kind);

}  // namespace subagentd::cli
