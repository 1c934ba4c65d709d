#pragma once

#include <string>
#include <string_view>

namespace subagentd::tools {

/// A body as UTF-8. Its charset is the first that is given by a byte order mark, by the Content-Type, or by a meta tag
/// or an XML declaration near its start. With none, it is UTF-8 if it can be, and else Windows-1252, as in a browser.
std::string body_as_utf8(std::string_view body, std::string_view content_type);

}  // namespace subagentd::tools
