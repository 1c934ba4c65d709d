#include "config/trust.hpp"

#include <algorithm>

#include "permission/decide.hpp"
#include "platform/files.hpp"
#include "protocol/json/codec.hpp"

namespace subagentd {

bool Trust::counts(std::string_view file, std::string text) {
  if (files::is_within(file, workspace_) && file.size() > workspace_.size())
    file.remove_prefix(files::join(workspace_, "").size());
  protocol::Grant grant{std::string(file), std::move(text)};
  const auto key = key_of(grant);
  const bool is_trusted = keys_.contains(key);
  if (listed_.insert(key).second) (is_trusted ? trusted_ : waiting_).push_back(std::move(grant));
  return is_trusted;
}

bool Trust::counts(std::string_view file, const permission::Rules& rules) {
  // The rules after a grant are part of it: to remove one of them would widen it.
  auto rule = std::ranges::find(rules.list, permission::Access::allow, &permission::Rule::access);
  if (rule == rules.list.end()) return true;
  std::string text;
  for (; rule != rules.list.end(); ++rule) {
    text += fmt::format("{}{} {}{}", text.empty() ? "" : "; ", name_of(rule->access), rule->tool,
                        rule->covers_whole_tool() ? "" : ' ' + encode(rule->pattern).text);
  }
  return counts(file, std::move(text));
}

bool Trust::may_follow(const std::string& path) {
  const auto target = files::resolve(path);
  if (!target) return false;
  if (*target == path) return true;
  const bool is_inside = files::is_within(*target, workspace_) && *target != workspace_;
  const auto shown = std::string_view(*target).substr(is_inside ? files::join(workspace_, "").size() : 0);
  const permission::Source source{&users_rules_, permission::Source::Kind::user};
  const auto verdict =
      permission::decide({"read", permission::Effect::read, shown, shown, *target}, {.sources = {&source, 1}});
  const bool is_near = is_inside || files::folder_of(*target) == files::folder_of(path);
  if (is_near && verdict.decision == permission::Decision::allow) return true;
  return may_follow(path, *target);
}

bool Trust::may_follow(std::string_view link, std::string_view target) {
  return counts(link, fmt::format("read {}", target));
}

}  // namespace subagentd
