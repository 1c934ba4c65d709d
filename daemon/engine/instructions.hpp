#pragma once

#include "engine/turn.hpp"

namespace subagentd {

/// The system prompt. It holds nothing of a parent's, and nothing that changes by itself, such as the time: a
/// provider's cache needs the same bytes at each request.
std::string instructions_for(const Turn& turn);

}  // namespace subagentd
