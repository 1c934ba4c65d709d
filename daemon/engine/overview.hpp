#pragma once

#include "engine/tree.hpp"
#include "protocol/messages/watch_methods.hpp"

namespace subagentd {

/// What these trees are doing at this moment.
protocol::Overview overview_of(const std::vector<std::shared_ptr<Tree>>& trees);

}  // namespace subagentd
