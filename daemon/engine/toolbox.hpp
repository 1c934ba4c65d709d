#pragma once

#include "tools/tool.hpp"

namespace subagentd {

class Authority;
struct Turn;

/// The tools of one turn: the built-in ones, then those of its agent's MCP servers. They stay the same until it ends.
class Toolbox {
 public:
  /// A server that is slow or broken costs a notice, and never the turn. One that the agent may not use is not started.
  Task<> add_mcp_tools(const Turn& turn);

  /// Null if there is none of that name. It may be one that is not offered.
  const tools::Tool* find(std::string_view name) const;
  /// Those that the agent may use, as far as a request has room. Valid until the mode changes.
  std::span<const ToolSpec* const> offered(const Authority& authority);
  /// What their servers say of using them, for the system prompt.
  const std::string& instructions() const { return instructions_; }

 private:
  std::vector<const tools::Tool*> from_servers_;
  std::string instructions_;
  std::vector<const ToolSpec*> offered_;
  std::optional<protocol::Mode> offered_in_;  ///< Nothing else that decides can change within a turn.
  std::size_t left_out_ = 0;
};

}  // namespace subagentd
