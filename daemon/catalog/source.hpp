#pragma once

#include <string>
#include <vector>

#include "config/yaml.hpp"
#include "protocol/messages/agent_methods.hpp"

namespace subagentd::catalog {

/// Strongest first: for one name in one scope, the earlier dialect wins.
enum class Dialect : std::uint8_t { ours, codearts, vscode, verdent, claude, opencode, gemini, cursor };
constexpr auto names_of(Dialect) {
  return names("subagentd", "codearts", "vscode", "verdent", "claude", "opencode", "gemini", "cursor");
}

/// What a reader must know of a file besides its text.
struct Source {
  std::string path;
  std::string default_name;  ///< Made from the path.
  Dialect dialect = Dialect::ours;
  protocol::AgentScope scope = protocol::AgentScope::built_in;
  std::string base_folder;  ///< Where its relative paths start.
  std::string home;
};

/// Collects what there is to say about one file.
class Notes {
 public:
  explicit Notes(std::string path) : path_(std::move(path)) {}

  template <class... Args>
  void inform(std::int64_t line, fmt::format_string<Args...> message, Args&&... args) {
    add(protocol::Severity::info, {line, fmt::format(message, std::forward<Args>(args)...)});
  }
  template <class... Args>
  void warn(std::int64_t line, fmt::format_string<Args...> message, Args&&... args) {
    add(protocol::Severity::warning, {line, fmt::format(message, std::forward<Args>(args)...)});
  }
  void add(protocol::Severity severity, Problem problem) {
    if (list_.size() >= most && severity != protocol::Severity::error) return;
    list_.push_back({path_, problem.line, severity, std::move(problem.message)});
  }

  std::vector<protocol::Diagnostic> take() { return std::move(list_); }

 private:
  static constexpr std::size_t most = 32;

  std::string path_;
  std::vector<protocol::Diagnostic> list_;
};

/// What came of one file.
template <class Definition>
struct Reading {
  /// The name that it claims; empty if it is only a note. A file that claims a name and has no definition is refused or
  /// disabled, and nothing weaker may run in its place.
  std::string name;
  std::shared_ptr<const Definition> definition;
  /// If it was refused or disabled, the last one says why.
  std::vector<protocol::Diagnostic> diagnostics;
};

}  // namespace subagentd::catalog
