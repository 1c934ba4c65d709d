#pragma once

#include "platform/url.hpp"
#include "tools/download.hpp"
#include "tools/tool.hpp"

namespace subagentd::tools {

inline constexpr int max_redirects = 10;

struct WebPage {
  Url url;  ///< Where the redirects led.
  Download download;
};

/// Gets a URL whose host has been allowed, and follows its redirects. Each other host is permitted before it is looked
/// up, and each private address before it is reached. It connects only to addresses that it has judged.
Task<Result<WebPage>> get_page(Url url, const Context& context);

}  // namespace subagentd::tools
