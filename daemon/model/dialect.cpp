#include "model/dialect.hpp"

#include <algorithm>

namespace subagentd {
namespace {

constexpr std::size_t max_tool_name_bytes = 64;

enum class Level : std::uint8_t { top, inner, property_names };

/// Leaves out the keywords that Gemini refuses, and those that Anthropic and OpenAI refuse at the top. They only narrow
/// what is valid, and the tools check that themselves.
void write_plain_schema(JsonWriter& out, Json schema, Level level = Level::top) {
  constexpr auto refused_at_top = names("allOf", "anyOf", "oneOf", "not", "enum");
  const bool keys_are_names = level == Level::property_names;
  constexpr auto refused = names("$schema", "$id", "$comment", "additionalProperties", "propertyNames", "const",
                                 "patternProperties", "exclusiveMinimum", "exclusiveMaximum", "examples");
  if (schema.is(Json::Kind::array)) {
    out.array([&] {
      for (const auto item : schema.items()) write_plain_schema(out, item, Level::inner);
    });
  } else if (schema.is(Json::Kind::object)) {
    out.object([&] {
      for (const auto& [key, value] : schema.members()) {
        if (!keys_are_names && std::ranges::count(refused, key) > 0) continue;
        if (level == Level::top && std::ranges::count(refused_at_top, key) > 0) continue;
        out.key(key);
        write_plain_schema(out, value, !keys_are_names && key == "properties" ? Level::property_names : Level::inner);
      }
    });
  } else {
    out.raw(schema.dump());
  }
}

}  // namespace

void ReplyDecoder::add_text(std::string_view text) {
  if (text.empty()) return;
  reply_.text += text;
  listener_.on_text(text);
}

void ReplyDecoder::add_reasoning(std::string_view text) {
  if (text.empty()) return;
  reply_.reasoning += text;
  listener_.on_reasoning(text);
}

const Dialect& dialect_of(Api api) {
  static constexpr std::array<const Dialect*, names_of(Api{}).size()> dialects{&openai_chat, &openai_responses,
                                                                               &anthropic_messages, &ollama_chat};
  return *dialects.at(static_cast<std::size_t>(api));
}

std::int64_t token_count(Json count) { return std::clamp<std::int64_t>(count.integer().value_or(0), 0, INT32_MAX); }

std::string arguments_text(Json arguments) {
  return arguments.is(Json::Kind::object) ? arguments.dump() : std::string(arguments.string());
}

std::string acceptable_name(std::string_view name) {
  std::string accepted(name.empty() ? "unnamed" : name.substr(0, max_tool_name_bytes));
  std::ranges::replace_if(accepted, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-'; }, '_');
  return accepted;
}

std::string_view result_text(const CallAndResult& call) {
  return call.result && !call.result->empty() ? std::string_view(*call.result) : "(no output)";
}

std::string data_url(const protocol::Image& image) {
  return fmt::format("data:{};base64,{}", image.media_type, image.data);
}

void write_tool_members(JsonWriter& out, const Sending& sending, const ToolSpec& tool, std::string_view schema_key) {
  out.member("name", tool.name);
  out.member("description", tool.description);
  out.key(schema_key);
  if (!sending.has(Quirk::plain_schemas)) return out.raw(tool.parameters.text);
  const auto schema = JsonDocument::parse(tool.parameters.text, JsonDocument::Source::ours);
  write_plain_schema(out, schema ? schema->root() : Json());
}

void write_function_tools(JsonWriter& out, const Sending& sending) {
  if (sending.request.tools.empty()) return;
  out.array("tools", [&] {
    for (const auto* tool : sending.request.tools) {
      out.object([&] {
        out.member("type", "function");
        out.object("function", [&] { write_tool_members(out, sending, *tool, "parameters"); });
      });
    }
  });
}

void write_cache_mark(JsonWriter& out) {
  out.object("cache_control", [&] { out.member("type", "ephemeral"); });
}

void replay_items(JsonWriter& out, const Sending::Entry& entry, std::string_view call_type,
                  const std::function<void(std::size_t, Json)>& write_call) {
  std::size_t next = 0;
  for (const auto item : entry.kept.items()) {
    if (item["type"].string() != call_type) {
      out.raw(item.dump());
    } else if (next < entry.call_ids.size()) {
      write_call(next++, item);
    }
  }
  while (next < entry.call_ids.size()) write_call(next++, Json());
}

}  // namespace subagentd
