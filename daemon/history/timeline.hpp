#pragma once

#include <map>
#include <set>

#include "protocol/messages/event.hpp"

namespace subagentd::history {

enum class Activity : std::uint8_t { queued, model, tools, user, subagents };
constexpr auto names_of(Activity) { return names("queued", "model", "tools", "user", "subagents"); }

struct Span {
  Activity activity = Activity::model;
  std::int64_t from_ms = 0;
  std::int64_t to_ms = 0;
};

/// What each session was waiting for, moment by moment.
class Timeline {
 public:
  void follow(const protocol::Event& event);
  /// Ends the open spans now, and takes out the time in which no turn ran, so that times count from 0.
  void finish(std::int64_t now_ms);

  const std::vector<Span>& spans_of(const std::string& session_id) const { return lanes_.at(session_id).spans; }
  std::int64_t length_ms() const { return length_ms_; }

 private:
  struct Lane {
    std::vector<Span> spans;
    std::optional<std::int64_t> turn_started_ms;
    bool queued = false;
    bool has_replied = false;  ///< It goes on only if background subagents do.
    std::int64_t asks = 0;
    std::set<std::string> calls;
    std::set<std::string> delegations;

    void apply(const protocol::Event& event);
    Activity activity() const;
    void end_turn(std::int64_t end_ms);
  };

  std::map<std::string, Lane> lanes_;
  std::int64_t length_ms_ = 0;
};

}  // namespace subagentd::history
