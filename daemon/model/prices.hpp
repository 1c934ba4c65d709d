#pragma once

#include "model/model.hpp"

namespace subagentd {

/// What the built-in table says of the model with this id, which may end in a date.
ModelFacts known_facts(std::string_view id);

/// The ids in that table that begin so.
std::vector<std::string_view> known_ids(std::string_view prefix);

double cost_usd(const ModelReply& reply, const Price& price);

}  // namespace subagentd
