#pragma once

#include "tools/tool.hpp"

namespace subagentd::tools {

inline constexpr std::size_t max_image_bytes = 3 << 20;

/// Whether these are the first bytes of a PNG, JPEG, GIF or WebP file.
bool is_image(std::string_view start);

/// Refuses what a provider would refuse: once in the history, that would fail every later request too.
Result<Outcome> show_image(std::string_view bytes);

}  // namespace subagentd::tools
