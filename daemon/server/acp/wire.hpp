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
  bool named_options = true;

  static Capabilities from(Json initialize_params);
};

/// An approval or a question: in ACP both are a request about a tool call.
struct OpenedAsk {
  std::string id;
  std::string call_id;
  std::string title;
};
std::optional<OpenedAsk> ask_opened_by(const protocol::Event& event);
std::optional<std::string> ask_settled_by(const protocol::Event& event);

std::string_view kind_name(protocol::ToolKind kind);

/// Nothing for a turn that ended in an error.
std::optional<std::string_view> stop_reason(const protocol::TurnResult& result);

/// With ACP's own code, where it has one for this kind of error.
Error acp_error(Error error);

std::string iso_time(std::int64_t time_ms);

}  // namespace subagentd::acp
