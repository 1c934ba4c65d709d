#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

#include "platform/url.hpp"

namespace subagentd::tools {

/// Some markup costs libxml2 quadratic time, and a link may be much longer than its tag.
inline constexpr std::chrono::seconds html_time_limit{5};
inline constexpr std::size_t max_html_text_bytes = 8 << 20;

struct HtmlText {
  std::string text;
  bool is_whole = true;  ///< False if it met one of those limits, or was stopped.
};

/// What a reader would see of a page in UTF-8, with Markdown's marks for headings, lists, code and links. With no URL
/// of the page, links are left as plain text. Blocks.
HtmlText html_to_text(std::string_view html, std::optional<Url> page, std::stop_token stop);

}  // namespace subagentd::tools
