#pragma once

#include "protocol/json/codec.hpp"
#include "protocol/messages/event.hpp"

/// How our values are spelt in the Agent Client Protocol, version 1.
namespace subagentd::acp {

/// What the client said that it can show.
struct Capabilities {
  bool subagents = false;
  bool notices = false;
  bool forms = false;

  static Capabilities from(Json client_capabilities);
};

/// Text blocks are the prompt; links and embedded resources are its attachments.
Result<protocol::Prompt> read_prompt(Json blocks);

void write_text_block(JsonWriter& out, std::string_view text);
void write_attachment_block(JsonWriter& out, const protocol::Attachment& attachment);

/// Items of a tool call's `content`.
void write_text_content(JsonWriter& out, std::string_view text);
void write_session_content(JsonWriter& out, std::string_view session_id);
/// ACP has no patches, so each hunk of the unified text becomes an old text and a new one.
void write_diff_content(JsonWriter& out, std::string_view path, std::string_view unified_diff);

/// Clients draw text as Markdown. In a fence that nothing in it can close, it stays text.
std::string fenced(std::string_view text);

std::string_view kind_name(protocol::ToolKind kind);

/// Nothing for a turn that ended in an error.
std::optional<std::string_view> stop_reason(const protocol::TurnResult& result);

/// With ACP's own code, where it has one for this kind of error.
Error acp_error(Error error);

std::string iso_time(std::int64_t time_ms);

}  // namespace subagentd::acp
