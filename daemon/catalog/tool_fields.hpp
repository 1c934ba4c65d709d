#pragma once

#include "catalog/frontmatter.hpp"
#include "permission/rules.hpp"

namespace subagentd::catalog {

/// Whether `read_tool_fields` deals with the key.
constexpr bool is_about_tools(Key key) { return key >= Key::tools && key <= Key::permissions; }

/// The rules that `tools`, `permission`, `disallowedTools` and their like make together. A field that the file's own
/// vendor would ignore can only take access away.
Parsed<permission::Rules> read_tool_fields(const Document& document, const Source& source, Notes& notes);

/// With each `allow` made merely available.
permission::Rules without_grants(permission::Rules rules);

/// Adds what `limits` takes away from `rules`, and nothing that it would give.
void narrow(permission::Rules& rules, const permission::Rules& limits);

}  // namespace subagentd::catalog
