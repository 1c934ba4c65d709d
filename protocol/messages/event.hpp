#pragma once

#include <variant>

#include "protocol/json/value.hpp"
#include "protocol/messages/session_events.hpp"
#include "protocol/messages/tool_events.hpp"

namespace subagentd::protocol {

/// Events are also the store's format, so a field that is added to one must be optional.
using EventBody =
    std::variant<SessionStarted, SessionUpdated, TurnStarted, TurnFinished, MessageDelta, ReasoningDelta, MessageQueued,
                 MessageCompleted, HistoryCompacted, WorktreeOpened, WorktreeRemoved, SnapshotTaken, RequestWaiting,
                 UsageReported, Notice, ToolStarted, ToolOutput, ToolFinished, TodoUpdated, ApprovalRequested,
                 ApprovalResolved, QuestionAsked, QuestionAnswered>;

struct EventHeader {
  std::string session_id;
  std::optional<std::int64_t> seq;
  std::optional<std::int64_t> time_ms;

  static void fields(auto& self, auto&& field) {
    field("sessionId", self.session_id);
    field("seq", self.seq, "Rises by one within the tree. Absent from events that are not stored.");
    field("timeMs", self.time_ms, "Since 1970. Absent from events that are not stored.");
  }
};

struct Event : EventHeader {
  static constexpr std::string_view method = "session/event";
  EventBody body;

  Event() = default;
  Event(std::string session, EventBody what);
  // Out of line: these are much code, and would be compiled again wherever an event is touched.
  Event(const Event& other);
  Event(Event&& other) noexcept;
  Event& operator=(const Event& other);
  Event& operator=(Event&& other) noexcept;
  ~Event();

  std::string_view type() const;
  bool is_stored() const;

  template <class Body>
  const Body* as() const {
    return std::get_if<Body>(&body);
  }

  std::string to_json() const;
  /// Fails with `not_found` for a type that this version does not know.
  static Result<Event> from_json(Json json);
};

}  // namespace subagentd::protocol
