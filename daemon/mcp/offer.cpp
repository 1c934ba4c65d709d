#include "mcp/offer.hpp"

#include <algorithm>

#include "mcp/handshake.hpp"
#include "permission/mcp_names.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd::mcp {
namespace {

constexpr std::size_t max_tools = 1000;
constexpr std::size_t max_name_bytes = 128;
constexpr std::size_t max_description_bytes = 4 << 10;
constexpr std::size_t max_schema_bytes = 32 << 10;
constexpr std::int64_t longest_ttl_ms = 24 * 3600 * 1000;

/// As it came, with what providers insist on and servers leave out.
RawJson parameters_of(Json schema) {
  return json_object([&](JsonWriter& out) {
    out.member("type", "object");
    if (!schema["properties"].is(Json::Kind::object)) out.object("properties", [] {});
    for (const auto& [key, value] : schema.members()) {
      if (key == "type" || (key == "properties" && !value.is(Json::Kind::object))) continue;
      if (key == "required" && !value.is(Json::Kind::array)) continue;
      out.member(key, RawJson{value.dump()});
    }
  });
}

Result<ToolInfo> read_tool(Json listed, std::string_view server, bool mirrors) {
  const auto name = listed["name"].string();
  if (name.empty() || name.size() > max_name_bytes)
    return failure(ErrorCode::invalid_params, "its name must have 1 to {} bytes", max_name_bytes);
  if (listed["execution"]["taskSupport"].string() == "required")
    return failure(ErrorCode::invalid_params, "it can only be run as an MCP task");
  ToolInfo tool{
      .name = std::string(name),
      .full_name = permission::mcp_name(server, name),
      .description = std::string(text::head(text::trim(listed["description"].string()), max_description_bytes)),
      .schema = parameters_of(listed["inputSchema"]),
      .only_reads = listed["annotations"]["readOnlyHint"].boolean().value_or(false)};
  tool.offered_name = permission::offered_name(tool.full_name);
  if (tool.description.empty()) tool.description = name;
  if (tool.schema.text.size() > max_schema_bytes)
    return failure(ErrorCode::too_large, "its schema is over {} KiB", max_schema_bytes >> 10);
  if (!mirrors) return tool;
  return mirrored_arguments(listed["inputSchema"]).map([&](std::vector<MirroredArgument> mirrored) {
    tool.mirrored = std::move(mirrored);
    return std::move(tool);
  });
}

void leave_out(Offer& offer, std::string_view tool, std::string_view why) {
  offer.left_out.push_back(fmt::format("Its tool \"{}\" is left out: {}.", text::summary(tool, 80), why));
}

/// Rules could not tell two tools apart whose names differ only in case or punctuation.
void sort_out(Offer& offer) {
  auto all = std::exchange(offer.tools, {});
  std::ranges::sort(all, {}, &ToolInfo::name);
  std::set<std::string> taken;
  for (auto& tool : all) {
    if (taken.insert(text::lower(tool.full_name)).second) {
      offer.tools.push_back(std::move(tool));
    } else {
      leave_out(offer, tool.name, fmt::format("another is called {} too", tool.offered_name));
    }
  }
}

}  // namespace

Task<Result<Offer>> read_offer(Connection connection, std::string server, bool over_http, std::stop_token stop) {
  auto& channel = *connection.channel;
  Offer offer{channel.version(), connection.instructions};
  Request request{"tools/list", {}, start_time_limit};
  std::string first_name;
  for (std::size_t pages = 0; connection.has_tools; ++pages) {
    const auto page = Response::successful(co_await channel.request(request, stop));
    if (!page) co_return failure(page.error());
    const auto listed = page->result["tools"].items();
    const auto name = page->result["tools"].at(0)["name"].string();
    if (pages == 0) first_name = name;
    if (pages > 0 && name == first_name && request.params["cursor"].text == R"("")") break;  // It had meant the end.
    if (listed.size() + offer.tools.size() + offer.left_out.size() > max_tools || pages > max_tools)
      co_return failure(ErrorCode::too_large, "It lists more than {} tools.", max_tools);
    for (const auto each : listed) {
      auto tool = read_tool(each, server, over_http && channel.is_stateless());
      tool ? offer.tools.push_back(std::move(*tool)) : leave_out(offer, each["name"].string(), tool.error().message);
    }
    if (channel.is_stateless()) {
      const auto ttl = std::clamp<std::int64_t>(page->result["ttlMs"].integer().value_or(0), 0, longest_ttl_ms);
      offer.expiry = std::min(offer.expiry, loop::Clock::now() + std::chrono::milliseconds(ttl));
    }
    const auto cursor = page->result["nextCursor"];
    // Only the stateless era says that an empty cursor is one.
    if (!cursor.is(Json::Kind::string) || (cursor.string().empty() && !channel.is_stateless())) break;
    request.params["cursor"].text = cursor.dump();
  }
  sort_out(offer);
  co_return offer;
}

}  // namespace subagentd::mcp
