#include "permission/mcp_names.hpp"

#include <fmt/format.h>

#include "base/ids.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission {
namespace {

constexpr std::size_t longest_name = 64;
constexpr std::size_t kept_start = 24;
constexpr std::size_t kept_end = 30;
constexpr std::string_view wildcards = "*?";

/// Other scripts are spelt in hexadecimal, so that two Chinese names stay apart.
std::string plain(std::string_view name, std::string_view also_kept = "") {
  std::string spelt;
  for (const char each : name) {
    const auto byte = static_cast<unsigned char>(each);
    if (byte > 0x7F) {
      spelt += fmt::format("{:02x}", byte);
    } else {
      spelt += std::isalnum(byte) != 0 || each == '-' || also_kept.find(each) != std::string_view::npos ? each : '_';
    }
  }
  return spelt;
}

std::string folded(std::string_view pattern) { return text::lower(plain(pattern, wildcards)); }

}  // namespace

std::string mcp_prefix(std::string_view server) { return fmt::format("mcp__{}__", plain(server)); }

std::string mcp_name(std::string_view server, std::string_view tool) { return mcp_prefix(server) + plain(tool); }

std::string offered_name(std::string_view name) {
  if (name.size() <= longest_name) return std::string(name);
  return fmt::format("{}_{:08x}_{}", name.substr(0, kept_start), stable_hash(name) >> 32,
                     name.substr(name.size() - kept_end));
}

bool mcp_names_clash(std::string_view server, std::string_view other) {
  const auto left = text::lower(mcp_prefix(server));
  const auto right = text::lower(mcp_prefix(other));
  return left.starts_with(right) || right.starts_with(left);
}

bool names_tool(std::string_view pattern, std::string_view tool) {
  if (!tool.starts_with("mcp__")) return wildcard_match(pattern, tool);
  return wildcard_match(folded(pattern), text::lower(tool)) || text::same_ignoring_case(pattern, offered_name(tool));
}

bool may_name_tool_of(std::string_view pattern, std::string_view server) {
  const auto whole = folded(pattern);
  const auto prefix = text::lower(mcp_prefix(server));
  const bool may_be_shortened = whole.size() == longest_name;
  const auto known =
      whole.substr(0, std::min(whole.find_first_of(wildcards), may_be_shortened ? kept_start : SIZE_MAX));
  return known.starts_with(prefix) || (known.size() < whole.size() && prefix.starts_with(known));
}

const Rule* denial_of_server(const Rules& rules, std::string_view server) {
  const Rule* denial = nullptr;
  for (const auto& rule : rules.list) {
    if (rule.access != Access::deny) {
      if (may_name_tool_of(rule.tool, server)) denial = nullptr;
    } else if (rule.covers_whole_tool() && rule.tool.ends_with('*') && names_tool(rule.tool, mcp_prefix(server))) {
      denial = &rule;
    }
  }
  return denial;
}

}  // namespace subagentd::permission
