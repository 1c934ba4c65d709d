#pragma once

#include <optional>

#include "catalog/source.hpp"

namespace subagentd::catalog {

/// A name that could mean several things is read narrowly where it grants, and widely where it denies.
enum class Intent : std::uint8_t { grant, deny };

/// Our tools for a vendor's name, as rules spell them. Empty for a tool that we have nothing like; absent for a name
/// that nobody is known to use.
std::optional<std::vector<std::string>> tools_named(std::string_view name, Dialect dialect, Intent intent);

/// No vendor would call a tool this: it is a slip, or a list that was not split.
bool is_garbled(std::string_view name);

}  // namespace subagentd::catalog
