#pragma once

#include <deque>
#include <unordered_map>

#include "protocol/messages/event.hpp"
#include "protocol/messages/usage_methods.hpp"

namespace subagentd::history {

/// A text with a caption, such as a call's output.
struct Passage {
  enum class Form : std::uint8_t { prose, code, diff };
  std::string caption;  ///< Empty for the entry's own words.
  std::string text;
  Form form = Form::prose;
};

struct Call {
  std::string title;
  std::string status = "running";
  std::int64_t started_ms = 0;
  std::optional<std::int64_t> duration_ms;
  std::vector<Passage> passages;
};

/// A prompt, a step, a notice or the end of a turn.
struct Entry {
  std::string heading;
  std::string kind;  ///< For a style: a role, a severity or a status.
  std::string facts;
  std::vector<Passage> passages;
  std::vector<Call> calls;
};

struct Conversation {
  std::string session_id;
  protocol::SessionStarted info;
  std::string status = "idle";
  std::int64_t depth = 0;  ///< Below the first session of the transcript.
  std::int64_t duration_ms = 0;
  protocol::Spending own;
  protocol::Spending inclusive;
  std::vector<Entry> entries;
};

/// What was said and done in a session and its subagents, in words that every format shares.
class Transcript {
 public:
  /// A longer text loses its middle.
  explicit Transcript(std::size_t longest_text = SIZE_MAX) : longest_text_(longest_text) {}

  void follow(const protocol::Event& event);

  /// Each is followed by its descendants.
  std::vector<const Conversation*> conversations() const;

 private:
  class Writer;
  struct Open : Conversation {
    Open* parent = nullptr;
    std::vector<const Open*> children;
    std::int64_t steps = 0;
    /// The places in `entries` and their `calls`, by the id of a call or of what it asks.
    std::unordered_map<std::string, std::pair<std::size_t, std::size_t>> calls;
  };

  std::size_t longest_text_;
  std::deque<Open> sessions_;
  std::unordered_map<std::string, Open*> by_id_;
};

/// Without the middle, if it is longer than that.
std::string shortened(std::string_view text, std::size_t bytes);

}  // namespace subagentd::history
