#include "mcp/structured_content.hpp"

#include <algorithm>
#include <cstring>

namespace subagentd::mcp {
namespace {

/// Each costs a search of the text. One that has so many is taken to have the rest.
constexpr int max_values_sought = 200;

/// In linear time, however long the part.
bool contains(std::string_view text, std::string_view part) {
  return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

bool has_values_of(std::string_view text, Json value, int& sought) {
  const auto has = [&](Json part) { return has_values_of(text, part, sought); };
  if (value.is(Json::Kind::array)) return std::ranges::all_of(value.items(), has);
  if (value.is(Json::Kind::object))
    return std::ranges::all_of(value.members(), [&](const auto& member) { return has(member.second); });
  if (value.is_null() || ++sought > max_values_sought) return true;
  return (value.is(Json::Kind::string) && contains(text, value.string())) || contains(text, value.dump());
}

}  // namespace

bool is_repeated_in(std::string_view text, Json structured) {
  if (const auto parsed = JsonDocument::parse(text); parsed && parsed->root().dump() == structured.dump()) return true;
  int sought = 0;
  return !text.empty() && has_values_of(text, structured, sought);
}

}  // namespace subagentd::mcp
