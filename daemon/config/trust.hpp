#pragma once

#include <set>

#include "permission/rules.hpp"

namespace subagentd {

/// Decides, while a workspace's own files are read, which of their grants count, and keeps the list for the user.
/// Trust is given to a grant's exact text, so one that changes needs it again.
class Trust {
 public:
  Trust() = default;
  Trust(std::string workspace, std::set<std::string> trusted)
      : workspace_(std::move(workspace)), keys_(std::move(trusted)) {}

  bool counts(std::string_view file, std::string text);
  /// True too if the rules grant nothing.
  bool counts(std::string_view file, const permission::Rules& rules);
  /// From now on, a link to a file that these rules restrict needs trust too.
  void guard(const permission::Rules& users_rules) { users_rules_ = users_rules; }
  /// For a file that is a link: whether it may be read, given where that leads. Blocks.
  bool may_follow(const std::string& path);
  bool may_follow(std::string_view link, std::string_view target);

  const std::vector<protocol::Grant>& waiting() const { return waiting_; }
  const std::vector<protocol::Grant>& trusted() const { return trusted_; }

  static std::string key_of(const protocol::Grant& grant) { return grant.file + '\n' + grant.text; }

 private:
  std::string workspace_;
  std::set<std::string> keys_;
  permission::Rules users_rules_;
  std::set<std::string> listed_;
  std::vector<protocol::Grant> waiting_;
  std::vector<protocol::Grant> trusted_;
};

}  // namespace subagentd
