#pragma once

#include <optional>
#include <string>

#include "base/environment.hpp"

/// Where things are kept, by the XDG base directory specification.
namespace subagentd::locations {

/// Names a socket other than the usual one.
inline constexpr std::string_view socket_variable = "SUBAGENTD_SOCKET";

std::string home(const Environment& env);
std::string config_folder(const Environment& env);
std::string data_folder(const Environment& env);
std::string log_file(const Environment& env);
/// For sockets.
std::string runtime_folder(const Environment& env);
std::string socket(const Environment& env);

/// A workspace's own settings and agents.
std::string project_folder(std::string_view workspace);

/// Blocks. The top of the git working tree that `path` is in.
std::optional<std::string> repository_top(std::string path);

}  // namespace subagentd::locations
