#pragma once

#include "protocol/json/codec.hpp"
#include "protocol/messages/session_events.hpp"

/// ACP's content blocks: what a prompt is made of, and what a tool call shows.
namespace subagentd::acp {

/// Text blocks are the prompt; links, embedded resources and images are its attachments.
Result<protocol::Prompt> read_prompt(Json blocks);
std::vector<RawJson> blocks_of(const protocol::Prompt& prompt);
RawJson text_block(std::string_view text);

/// A tool call's `locations`.
void write_location(JsonWriter& out, std::string_view path);

/// Items of a tool call's `content`.
void write_text_content(JsonWriter& out, std::string_view text);
void write_session_content(JsonWriter& out, std::string_view session_id);
/// Without `before`, the file is new.
void write_diff_content(JsonWriter& out, std::string_view path, std::optional<std::string_view> before,
                        std::string_view after);
bool makes_file(std::string_view unified_diff);
/// ACP has no patches, so each hunk of the unified text becomes an old text and a new one.
void write_hunks_content(JsonWriter& out, std::string_view path, std::string_view unified_diff);

/// Clients draw text as Markdown. In a fence that nothing in it can close, it stays text.
std::string fenced(std::string_view text);

}  // namespace subagentd::acp
