#pragma once

#include <string>
#include <vector>

#include "protocol/json/value.hpp"

/// HTTP headers, and above all those in which the stateless protocol repeats parts of a request for gateways.
namespace subagentd::mcp {

bool is_header_name(std::string_view name);
bool is_plain_header_value(std::string_view value);
/// As libcurl takes it. A value that is not plain is sent in base64, between MCP's markers.
std::string header_line(std::string_view name, std::string_view value);

/// An argument that a tool's schema marks with `x-mcp-header`.
struct MirroredArgument {
  std::string header;
  std::vector<std::string> path;  ///< Of property names.
};

/// Fails if a mark breaks the protocol's rules. Such a tool must not be called.
Result<std::vector<MirroredArgument>> mirrored_arguments(Json schema);
std::vector<std::string> mirror(const std::vector<MirroredArgument>& mirrored, Json arguments);

}  // namespace subagentd::mcp
