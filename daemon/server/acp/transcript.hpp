#pragma once

#include "server/acp/outlet.hpp"

namespace subagentd::acp {

/// Sends what is said in each session: prompts, answers and thoughts, every byte once.
class Transcript {
 public:
  explicit Transcript(Outlet& outlet) : outlet_(outlet) {}

  void follow(const Session& session, const protocol::Event& event);

  /// The client shows its own prompts itself, so this one is not sent back.
  void expect_echo(protocol::Prompt prompt) { own_prompts_.push_back(std::move(prompt)); }
  /// False if it was not expected.
  bool forget_echo(const protocol::Prompt& prompt);

 private:
  /// What the client has of a message that is still arriving.
  struct Stream {
    std::string_view update_kind;
    std::string message_id;
    std::string sent;
  };

  struct Progress {
    Stream thought{"agent_thought_chunk"};
    Stream text{"agent_message_chunk"};
    bool awaits_task = false;  ///< The next prompt is its parent's, and not the user's.
  };

  void send_message(const Session& session, const protocol::MessageCompleted& message);
  void send_task(const Session& child, const protocol::Prompt& prompt);
  void send_user_prompt(const Session& session, const protocol::Prompt& prompt);
  void send_piece(const Session& session, Stream& stream, std::string_view piece);
  void send_rest(const Session& session, Stream& stream, std::string_view whole);

  Outlet& outlet_;
  std::vector<protocol::Prompt> own_prompts_;
  std::unordered_map<const Session*, Progress> progress_;
};

}  // namespace subagentd::acp
