#include "base/glob.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <optional>

#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::string_view any_folders = "**";

/// Expands the innermost braces first. False if there would be too many alternatives.
bool expand_braces(const std::string& pattern, std::vector<std::string>& expanded) {
  const auto close = pattern.find('}', pattern.find('{'));
  if (close == std::string::npos) {
    expanded.push_back(pattern);
    return expanded.size() <= Glob::max_alternatives;
  }
  const auto open = pattern.rfind('{', close);
  const auto choices = pattern.substr(open + 1, close - open - 1) + ',';
  for (std::string_view rest = choices; !rest.empty();) {
    auto one = pattern;
    one.replace(open, close - open + 1, text::take_until(rest, ','));
    if (!expand_braces(one, expanded)) return false;
  }
  return true;
}

/// Only the latest `**` is ever retried, so the time is at worst the product of the two lengths.
bool match_segments(const std::vector<std::string>& segments, std::string_view path) {
  struct Retry {
    std::size_t segment;
    std::string_view path;
  };
  std::optional<Retry> retry;
  std::size_t next = 0;
  while (!path.empty()) {
    if (next < segments.size() && segments[next] == any_folders) {
      retry = {++next, path};
      continue;
    }
    const std::string name(text::take_until(path, '/'));
    if (next < segments.size() && fnmatch(segments[next].c_str(), name.c_str(), 0) == 0) {
      ++next;
    } else if (retry) {
      text::take_until(retry->path, '/');
      next = retry->segment;
      path = retry->path;
    } else {
      return false;
    }
  }
  return next == segments.size();
}

}  // namespace

Result<Glob> Glob::parse(std::string_view pattern) {
  if (pattern.empty()) return failure(ErrorCode::invalid_params, "The pattern is empty. Try one such as **/*.py");
  if (pattern.size() > max_bytes) return failure(ErrorCode::too_large, "The pattern is over {} bytes.", max_bytes);
  std::vector<std::string> expanded;
  if (!expand_braces(std::string(pattern), expanded)) {
    return failure(ErrorCode::too_large, "The pattern has more than {} alternatives.", max_alternatives);
  }
  Glob glob;
  for (std::string_view rest : expanded) {
    auto& segments = glob.alternatives_.emplace_back();
    const bool is_folder = rest.ends_with('/');
    if (rest.find('/') == std::string_view::npos) segments.emplace_back(any_folders);
    while (!rest.empty()) {
      const auto segment = text::take_until(rest, '/');
      if (!segment.empty() && segment != ".") segments.emplace_back(segment);
    }
    if (is_folder) segments.emplace_back(any_folders);
  }
  return glob;
}

bool Glob::matches(std::string_view relative_path) const {
  return std::ranges::any_of(alternatives_, [&](const auto& one) { return match_segments(one, relative_path); });
}

}  // namespace subagentd
