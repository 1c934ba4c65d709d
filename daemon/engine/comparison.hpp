#pragma once

#include "protocol/error.hpp"
#include "protocol/messages/editor_methods.hpp"

namespace subagentd {

/// Two versions of a file, as text that an editor can show.
Result<protocol::Comparison> comparison_of(std::string path, std::string_view before, std::string_view after);

}  // namespace subagentd
