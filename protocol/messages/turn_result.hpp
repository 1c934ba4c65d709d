#pragma once

#include <cstdint>

#include "protocol/error.hpp"
#include "protocol/json/traits.hpp"
#include "protocol/json/writer.hpp"

namespace subagentd::protocol {

struct Usage {
  static constexpr std::string_view schema_name = "Usage";
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  std::int64_t cached_tokens = 0;
  std::optional<double> cost_usd;

  std::int64_t tokens() const { return input_tokens + output_tokens; }

  Usage& operator+=(const Usage& more) {
    if (tokens() == 0 && !cost_usd) {
      cost_usd = more.cost_usd;
    } else if (more.tokens() > 0 || more.cost_usd) {
      cost_usd = cost_usd && more.cost_usd ? std::optional(*cost_usd + *more.cost_usd) : std::nullopt;
    }
    input_tokens += more.input_tokens;
    output_tokens += more.output_tokens;
    cached_tokens += more.cached_tokens;
    return *this;
  }

  static void fields(auto& self, auto&& field) {
    field("inputTokens", self.input_tokens, "Cached ones included.");
    field("outputTokens", self.output_tokens);
    field("cachedTokens", self.cached_tokens);
    field("costUsd", self.cost_usd, "Absent if the price of any part is unknown.");
  }
};

/// A next step that an agent's file offers the user: a button that goes on with another agent.
struct Handoff {
  std::string label;
  std::string agent;
  std::string prompt;
  bool send = false;
  std::optional<std::string> model;

  static void fields(auto& self, auto&& field) {
    field("label", self.label);
    field("agent", self.agent);
    field("prompt", self.prompt);
    field("send", self.send, "Submit the prompt at once, instead of putting it in the input box.");
    field("model", self.model);
  }
};

/// Work that stayed in a worktree: it conflicts, it was refused, or the turn did not complete.
struct Unmerged {
  std::string worktree;
  std::vector<std::string> paths;

  static void fields(auto& self, auto&& field) {
    field("worktree", self.worktree, "The folder, which is kept.");
    field("paths", self.paths);
  }
};

enum class TurnStatus : std::uint8_t { completed, cancelled, failed, limit_reached, interrupted };
constexpr auto names_of(TurnStatus) {
  return names("completed", "cancelled", "failed", "limit_reached", "interrupted");
}

/// How a turn ended. The daemon states all of this from what it saw; only `text` is the model's.
struct TurnResult {
  static constexpr std::string_view schema_name = "Result";
  std::string session_id;
  std::string turn_id;
  std::string agent;
  TurnStatus status = TurnStatus::completed;
  std::string text;
  Usage usage;
  Usage total_usage;
  std::int64_t duration_ms = 0;
  std::vector<std::string> changed_files;
  std::vector<std::string> denied;
  std::vector<TurnResult> children;
  std::optional<Error> error;
  std::optional<std::vector<Handoff>> handoffs;
  std::optional<RawJson> output;
  std::optional<std::string> answered_by;
  std::optional<Unmerged> unmerged;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id);
    field("turnId", self.turn_id);
    field("agent", self.agent);
    field("status", self.status);
    field("text", self.text, "The model's answer, or its last words if the turn did not complete.");
    field("usage", self.usage, "This session's own.");
    field("totalUsage", self.total_usage, "Descendants included.");
    field("durationMs", self.duration_ms);
    field("changedFiles", self.changed_files, "By the file tools, descendants included. Relative to the workspace.");
    field("denied", self.denied, "The titles of refused calls, descendants included.");
    field("children", self.children, "In the order that they were started.");
    field("error", self.error, "Why the turn failed, reached a limit or was interrupted.");
    field("output", self.output, "The answer as JSON, checked against the schema that was given.");
    field("answeredBy", self.answered_by, "The agent whose answer `text` is, if the user addressed one with @.");
    field("unmerged", self.unmerged);
    field("handoffs", self.handoffs, "To offer the user. Take one with session/update, then session/prompt.");
  }
};

}  // namespace subagentd::protocol
