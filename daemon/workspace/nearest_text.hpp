#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace subagentd {

/// For a model whose `wanted` text is not in `content`: the lines that are most like it, numbered as `read` numbers
/// them. Nothing if none is much like it. Takes linear time.
std::optional<std::string> nearest_text(std::string_view content, std::string_view wanted);

}  // namespace subagentd
