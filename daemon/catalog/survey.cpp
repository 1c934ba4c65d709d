#include "catalog/survey.hpp"

#include <algorithm>
#include <set>

#include "catalog/agent_file.hpp"
#include "permission/sensitive_paths.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

using files::Kind;
using protocol::Severity;

// For each folder of definitions, so that one that is too full hides nothing in the others.
constexpr int max_depth = 8;
constexpr std::size_t max_entries = 10'000;
constexpr std::int64_t max_bytes = 32 << 20;

class Walk {
 public:
  Walk(const Folder& folder, std::size_t index, std::string_view workspace, const LinkJudge& may_follow, Survey& found)
      : folder_(folder), index_(index), workspace_(workspace), may_follow_(may_follow), found_(found) {}

  void run() {
    if (files::status(folder_.path).kind != Kind::folder) return;
    if (const auto target = follow(folder_.path)) {
      enter(folder_.path, *target, 0);
    } else {
      report(folder_.path, Severity::error, target.error().message);
    }
  }

 private:
  void report(std::string path, Severity severity, std::string message) {
    found_.diagnostics.push_back({std::move(path), 1, severity, std::move(message)});
  }

  Result<std::string> follow(const std::string& link) const {
    auto target = files::resolve(link);
    if (!target) return failure(target.error().code, "{} Mend the link, or remove it.", target.error().message);
    if (files::status(*target).kind == Kind::missing) {
      return failure(ErrorCode::not_found, "This link leads to {}, which does not exist. Mend it, or remove it.",
                     *target);
    }
    if (folder_.scope != protocol::AgentScope::project) return target;
    const bool is_inside = files::is_within(*target, workspace_);
    if ((is_inside && !permission::is_secret(target->substr(workspace_.size()))) || may_follow_(link, *target)) {
      return target;
    }
    return failure(ErrorCode::denied, "This is not read: its link leads to {}, {}. Run `subagentd trust` to follow it.",
                   *target, is_inside ? "which may be a secret" : "outside the workspace");
  }

  void enter(const std::string& path, const std::string& real_path, int depth) {
    if (!visited_.insert(real_path).second) return;
    if (depth > max_depth) {
      report(path, Severity::warning, fmt::format("Folders over {} deep are not read. Move its files up.", max_depth));
      return;
    }
    auto entries = files::list(real_path, max_entries);
    if (!entries) {
      report(path, Severity::error, entries.error().message);
      return;
    }
    // All else in a skill's folder is that skill's own material.
    const auto is_skill = [](const files::Entry& entry) { return text::same_ignoring_case(entry.name, "SKILL.md"); };
    if (folder_.holds == FileKind::skill && depth > 0 && std::ranges::any_of(*entries, is_skill)) {
      std::erase_if(*entries, std::not_fn(is_skill));
    }
    for (const auto& entry : *entries) {
      if (is_full_) return;
      if (++entries_ > max_entries || bytes_ > max_bytes) {
        is_full_ = true;
        report(
            folder_.path, Severity::error,
            fmt::format("Only the first {} entries and {} MiB are read. Remove some.", max_entries, max_bytes >> 20));
      } else if (!entry.name.starts_with('.') && entry.name != "node_modules") {
        visit(files::join(path, entry.name), entry, real_path, depth);
      }
    }
  }

  void visit(std::string path, const files::Entry& entry, const std::string& real_parent, int depth) {
    if (entry.kind == Kind::folder) {
      enter(path, files::join(real_parent, entry.name), depth + 1);
      return;
    }
    auto name = folder_.default_name(std::string_view(path).substr(folder_.path.size() + 1));
    if (!name && entry.kind != Kind::link) return;
    const auto status = files::status(path);
    if (!name && status.kind == Kind::file) return;

    const auto target = entry.kind == Kind::link ? follow(path) : std::string();
    if (target && status.kind == Kind::folder) {
      enter(path, *target, depth + 1);
    } else if (name) {
      if (target && std::cmp_less_equal(status.stamp.size, max_agent_file_bytes)) bytes_ += status.stamp.size;
      found_.files.push_back(
          {index_, std::move(path), std::move(*name), status.stamp, target ? std::string() : target.error().message});
    } else if (!target) {
      report(std::move(path), Severity::error, target.error().message);
    }
  }

  const Folder& folder_;
  std::size_t index_;
  std::string_view workspace_;
  const LinkJudge& may_follow_;
  Survey& found_;
  std::set<std::string> visited_;
  std::size_t entries_ = 0;
  std::int64_t bytes_ = 0;
  bool is_full_ = false;
};

}  // namespace

Survey survey(std::span<const Folder> folders, std::string_view workspace, const LinkJudge& may_follow) {
  Survey found;
  for (std::size_t index = 0; index < folders.size(); ++index) {
    Walk(folders[index], index, workspace, may_follow, found).run();
  }
  return found;
}

}  // namespace subagentd::catalog
