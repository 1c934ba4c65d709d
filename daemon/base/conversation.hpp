#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/json/writer.hpp"
#include "protocol/messages/session_events.hpp"

/// What the engine, the tools and the providers share: a conversation in no provider's format.
namespace subagentd {

struct ToolSpec {
  std::string_view name;
  std::string_view description;
  RawJson parameters;
};

/// A call lives with its result, so that no history can hold one without the other in the right place.
struct CallAndResult {
  protocol::ToolCall call;
  std::optional<std::string> result;
  bool failed = false;
  std::optional<protocol::Image> image;
};

struct Message {
  protocol::Role role = protocol::Role::user;
  std::string text;
  std::vector<CallAndResult> calls;
  std::vector<protocol::Image> images;
  std::string reasoning;
  std::optional<protocol::ProviderData> provider_data;
};

}  // namespace subagentd
