#pragma once

#include <span>

#include "permission/rules.hpp"
#include "permission/script.hpp"

/// Turns rules and a described action into allow, deny or ask. It does no I/O and prompts no one, so every decision
/// can be replayed in a test or explained on the command line.
namespace subagentd::permission {

enum class Effect : std::uint8_t { none, read, write, command, web, mcp };

struct Action {
  /// Empty for a file that a search or a command reads along the way.
  std::string_view tool;
  Effect effect = Effect::none;
  /// What patterns match: an agent, a host, an MCP tool's arguments, or a path with its links resolved, relative if it
  /// is in the workspace.
  std::string_view subject;
  std::string_view spelling;  ///< Of a path, before its links were resolved.
  std::string_view absolute;
  bool outside = false;  ///< The workspace.
  bool is_private_address = false;
  bool is_guarded = false;  ///< It lies where a protected folder really is, whatever its own spelling.
};

struct Source {
  enum class Kind : std::uint8_t { user, project, agent };

  const Rules* rules = nullptr;
  Kind kind = Kind::user;
  /// Whether its `allow` counts. A cloned repository is a stranger's.
  bool trusted = false;
};

struct Policy {
  protocol::Mode mode = protocol::Mode::ask;
  std::span<const Source> sources;
  std::string_view home;  ///< For patterns that begin with ~/.
};

/// Strictest first.
enum class Decision : std::uint8_t { deny, ask, allow };

struct Verdict {
  Decision decision = Decision::allow;
  std::string reason;
  const Rule* rule = nullptr;  ///< If one decided.
  /// False for what is asked every time. A remembered answer settles any other ask.
  bool can_remember = true;
  bool is_for_secret = false;  ///< The file is a likely secret, whatever else made it ask.
};

Verdict decide(const Action& action, const Policy& policy);

/// One command of a command line. The files that the line reads and writes are actions of their own.
Verdict decide(const Invocation& invocation, const Policy& policy, bool sandboxed);

/// A denial, if some source denies every call of the tool.
std::optional<Verdict> refusal_of(std::string_view tool, const Policy& policy);
/// The same for every tool that an MCP server could have.
std::optional<Verdict> refusal_of_server(std::string_view server, const Policy& policy);

/// Whether a write to a path that is not known yet could be one that a rule restricts.
bool restricts_written_paths(const Policy& policy);

const Verdict& stricter(const Verdict& left, const Verdict& right);

}  // namespace subagentd::permission
