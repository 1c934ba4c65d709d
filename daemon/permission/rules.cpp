#include "permission/rules.hpp"

#include <algorithm>

#include "permission/mcp_names.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission {

Access Rules::access_to(std::string_view tool) const {
  auto access = Access::available;
  for (const auto& rule : list) {
    if (!names_tool(rule.tool, tool)) continue;
    access = rule.covers_whole_tool() || rule.access == access ? rule.access : Access::available;
  }
  return access;
}

bool wildcard_match(std::string_view pattern, std::string_view text) {
  // Only the latest * is ever retried, so the time is at worst the product of the two lengths.
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      retry = {pattern, text};
    } else if (pattern.starts_with('?') || pattern.starts_with(text[0])) {
      text.remove_prefix(pattern[0] == '?' ? std::max<std::size_t>(text::character_length(text), 1) : 1);
      pattern.remove_prefix(1);
    } else if (retry) {
      retry->second.remove_prefix(1);
      std::tie(pattern, text) = *retry;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace subagentd::permission
