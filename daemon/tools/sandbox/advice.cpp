#include "tools/sandbox/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "protocol/text.hpp"

namespace subagentd::tools {
namespace {

// These count even if the command succeeded, since a pipe into `tail` hides a failure.
constexpr auto file_signs = names("read-only file system", "device or resource busy");
constexpr auto network_signs =
    names("network is unreachable", "could not resolve", "couldn't resolve", "temporary failure in name resolution",
          "temporary failure resolving", "eai_again");

constexpr auto weak_file_signs =
    names("erofs", "ebusy", "permission denied", "operation not permitted", "bwrap: ", "no new privileges",
          "sudo: ", ".sock", "the sandbox hides this file");
constexpr auto weak_network_signs =
    names("connection refused", "econnrefused", "enetunreach", "enotfound", "failed to connect", "couldn't connect",
          "name or service not known", "unknownhost", "unknown host", "dial tcp", "dns error", "failed to download",
          "could not transfer", "no matching distribution");

std::string about_unsaved(const std::vector<std::string>& paths) {
  if (paths.empty()) return "";
  const std::vector<std::string_view> listed(paths.begin(), paths.end());
  return fmt::format(
      "\n[But leave these alone until the user has saved them. They have unsaved changes in an editor: {}]",
      text::summary(text::join(listed), 1000));
}

}  // namespace

std::string sandbox_advice(std::string_view output, bool failed, const permission::Confinement& bounds) {
  const auto said = text::lower(output);
  const auto shows = [&](const auto& signs) {
    return std::ranges::any_of(signs, [&](std::string_view sign) { return said.find(sign) != std::string::npos; });
  };
  if (!bounds.may_use_network && (shows(network_signs) || (failed && shows(weak_network_signs)))) {
    return "[The sandbox has no network, and a localhost of its own. If the command needs the network, run it again "
           "with escape: \"network\".]";
  }
  if (!shows(file_signs) && !(failed && shows(weak_file_signs))) return {};
  if (!bounds.may_write_workspace) return "[The sandbox lets this command write only to /tmp: it counts as read-only.]";
  // Outside the sandbox, a command would write through such a link.
  const std::string in_worktree = bounds.origin.empty() ? ""
                                                        : "[In this worktree, what git ignores is a read-only link to "
                                                          "the original. To write there, remove the link first.]\n";
  return in_worktree +
         "[The sandbox may have stopped this. It lets a command write only to /tmp and the workspace, less .git and "
         "agents' and editors' settings, and hides secrets and sockets. If the command needs more, run it again with "
         "escape: \"whole\".]" +
         about_unsaved(bounds.unsaved);
}

}  // namespace subagentd::tools
