#include "mcp/headers.hpp"

#include <algorithm>

#include "base/base64.hpp"
#include "protocol/json/traits.hpp"
#include "protocol/text.hpp"

namespace subagentd::mcp {
namespace {

constexpr std::string_view mark = "x-mcp-header";
constexpr std::string_view base64_opening = "=?base64?";
constexpr auto markable_types = names("string", "integer", "boolean");
/// Keywords whose values are data and not schemas.
constexpr auto data_keywords = names("const", "default", "enum", "examples");

bool holds_mark(Json value) {
  return value[mark].is(Json::Kind::string) || std::ranges::any_of(value.items(), holds_mark) ||
         std::ranges::any_of(value.members(), [](const auto& member) { return holds_mark(member.second); });
}

/// Says whether the marks are sound: each is on a plain value that only `properties` lead to, and has a name of its
/// own.
bool collect(Json schema, std::vector<std::string>& path, std::vector<MirroredArgument>& found) {
  if (schema[mark].exists()) {
    const auto header = schema[mark].string();
    const auto is_same = [&](const MirroredArgument& other) { return text::same_ignoring_case(other.header, header); };
    if (!is_header_name(header) || std::ranges::count(markable_types, schema["type"].string()) == 0 ||
        std::ranges::any_of(found, is_same)) {
      return false;
    }
    found.push_back({std::string(header), path});
  }
  for (const auto& [keyword, value] : schema.members()) {
    if (keyword != "properties" && std::ranges::count(data_keywords, keyword) == 0 && holds_mark(value)) return false;
  }
  for (const auto& [name, property] : schema["properties"].members()) {
    path.emplace_back(name);
    if (!collect(property, path, found)) return false;
    path.pop_back();
  }
  return true;
}

}  // namespace

bool is_header_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char byte) {
    return byte > ' ' && byte <= '~' && std::string_view(R"("(),/:;<=>?@[\]{})").find(byte) == std::string_view::npos;
  });
}

bool is_plain_header_value(std::string_view value) {
  return text::trim(value) == value && !value.starts_with(base64_opening) &&
         std::ranges::all_of(value, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

std::string header_line(std::string_view name, std::string_view value) {
  if (value.empty()) return fmt::format("{};", name);  // With a colon, libcurl would leave it out.
  if (is_plain_header_value(value)) return fmt::format("{}: {}", name, value);
  return fmt::format("{}: {}{}?=", name, base64_opening, to_base64(value));
}

Result<std::vector<MirroredArgument>> mirrored_arguments(Json schema) {
  std::vector<MirroredArgument> found;
  std::vector<std::string> path;
  if (collect(schema, path, found)) return found;
  return failure(ErrorCode::invalid_params, "its schema has an {} that is not valid", mark);
}

std::vector<std::string> mirror(const std::vector<MirroredArgument>& mirrored, Json arguments) {
  std::vector<std::string> lines;
  for (const auto& [header, path] : mirrored) {
    auto value = arguments;
    for (const auto& name : path) value = value[name];
    if (value.is_null()) continue;
    const auto whole = value.integer();
    const auto spelt = whole ? std::to_string(*whole) : value.dump();
    lines.push_back(header_line("Mcp-Param-" + header, value.is(Json::Kind::string) ? value.string() : spelt));
  }
  return lines;
}

}  // namespace subagentd::mcp
