#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stop_token>

#include "base/conversation.hpp"
#include "base/environment.hpp"
#include "base/task.hpp"
#include "config/settings.hpp"
#include "permission/confinement.hpp"
#include "protocol/json/value.hpp"
#include "protocol/messages/tool_events.hpp"
#include "workspace/workspace.hpp"

namespace subagentd {
class HttpClient;
struct Change;
}  // namespace subagentd

namespace subagentd::tools {

class Jobs;

/// The most that one call tells a model.
inline constexpr std::size_t max_output_bytes = 32 << 10;

/// The engine adds the call's id and title.
using Outcome = protocol::ToolFinished;

struct Delegation {
  std::string description;
  std::string prompt;
  std::optional<std::string> agent;
  std::optional<std::string> reason;
  std::optional<std::string> session_id;
  std::optional<bool> background;
  std::optional<protocol::Isolation> isolation;
  std::optional<protocol::Budget> budget;
  std::optional<RawJson> output_schema;
};

/// Somewhere on the network that a call is about to reach.
struct Destination {
  std::string url;
  std::string host;  ///< In lower case, with ":port" if the URL names one.
  /// Set if the host resolves to a loopback, private or link-local address: that address.
  std::optional<std::string> private_address;
};

/// A change to a file that has yet to be made.
struct Preview {
  std::string diff;
  std::string before;
  std::string after;
};

/// What a call needs of the engine.
class Host {
 public:
  virtual Task<Result<Outcome>> delegate(const Delegation& delegation) = 0;
  virtual std::string find_agents(std::string_view query) const = 0;
  virtual Result<std::string> load_skill(std::string_view name) const = 0;
  virtual Task<Result<std::string>> search_knowledge(std::string query) = 0;
  /// Nothing if the user gave no answer. `stop` withdraws the question.
  virtual Task<std::optional<std::string>> ask(std::string question, std::vector<std::string> options,
                                               std::stop_token stop) = 0;
  /// For a redirect to another host, and for a private address. It may ask the user. Pass its failure on as it is.
  virtual Task<Result<void>> permit(Destination destination) = 0;
  virtual void show_output(std::string_view text) = 0;
  virtual void show_todo(std::vector<protocol::TodoItem> items) = 0;

  /// Records a change before it is made; a failure prevents it. The change may then still fail, and one call may record
  /// another in its place: only the last can have been made.
  virtual Task<Result<void>> journal(const Place& place, const Change& change) = 0;
  /// The version of a file that this session last saw, if it has seen it.
  virtual std::optional<std::string> version_seen(const std::string& path) const = 0;
  /// Who made that version of it, in words.
  virtual std::string author_of(const std::string& path, std::string_view version) const = 0;

 protected:
  ~Host() = default;
};

struct Context {
  Host& host;
  const Workspace& workspace;
  const Environment& env;
  const Settings& settings;
  HttpClient& http;
  Jobs& jobs;
  const std::string& session_id;
  std::stop_token stop;
  Place place;             ///< Where the call's path leads, if it has one.
  std::string spill_file;  ///< Where output that is too long may be kept.
  /// For searches and commands: what they must not show. It lets through what was approved for this very call.
  permission::ReadFilter may_read;
  /// For commands. Absent if it was decided that this one runs outside the sandbox.
  std::optional<permission::Confinement> sandbox;
  bool runs_git = false;  ///< Whether the line itself does, as it was judged.
};

/// One call of a tool, with its arguments read. The engine describes it, decides, asks if need be, and only then runs
/// it. A failure goes back to the model, so its message says what to do instead.
class Call {
 public:
  Call() = default;
  Call(const Call&) = default;
  Call(Call&&) = default;
  Call& operator=(const Call&) = default;
  Call& operator=(Call&&) = default;
  virtual ~Call() = default;

  virtual std::optional<std::string> target_path() const { return std::nullopt; }
  virtual std::optional<std::string> command_line() const { return std::nullopt; }
  virtual permission::Escape escape() const { return permission::Escape::none; }
  /// What else a rule's pattern is matched against: an agent's name, a skill's, a host as in Destination, or
  /// an MCP tool's arguments.
  virtual std::optional<std::string> subject() const { return std::nullopt; }
  virtual std::string title(const Place& place) const = 0;

  /// What to show with an approval. After this, `run` makes that change or none.
  virtual Task<Result<std::optional<Preview>>> preview(const Context& /*context*/) { co_return std::nullopt; }
  virtual Task<Result<Outcome>> run(const Context& context) = 0;
};

struct Tool {
  /// What an agent must have for the tool to be of any use.
  enum class Need : std::uint8_t { nothing, skills, knowledge, subagents, long_roster };

  struct Mcp {
    std::string_view full_name;  ///< The name that is offered may be shortened.
    std::string consent;         ///< What a remembered approval covers.
    bool only_reads = false;
  };

  ToolSpec spec;
  protocol::ToolKind kind = protocol::ToolKind::other;
  std::function<Result<std::unique_ptr<Call>>(Json arguments)> parse;
  /// For a tool that needs setting up. Without that it is neither offered nor run.
  bool (*is_set_up)(const Settings& settings) = nullptr;
  /// For a helper of another tool, whose rules decide for it.
  std::string_view goes_with;
  Need needs = Need::nothing;
  /// It opens its target and nothing else, so it needs no `may_read`.
  bool opens_only_target = false;
  /// Whether it succeeds shows what its target holds, so the rules for reading bind it too.
  bool betrays_target = false;
  std::optional<Mcp> mcp;

  std::string_view name_in_rules() const { return mcp ? mcp->full_name : goes_with.empty() ? spec.name : goes_with; }
  /// Whether every call of it counts as a change.
  bool changes() const { return kind == protocol::ToolKind::edit || (mcp && !mcp->only_reads); }
  /// Such calls run side by side.
  bool only_reads() const {
    return kind == protocol::ToolKind::read || kind == protocol::ToolKind::search || (mcp && mcp->only_reads);
  }
};

/// The built-in ones, in the order that models are offered them.
std::span<const Tool> all();
/// Null if there is none of that name.
const Tool* find(std::string_view name);

}  // namespace subagentd::tools
