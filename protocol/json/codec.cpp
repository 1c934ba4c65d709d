#include "protocol/json/codec.hpp"

#include <algorithm>

#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t longest_quote = 80;

std::string_view describe(Json::Kind kind) {
  return names("null", "true or false", "a number", "a string", "an array", "an object")
      .at(static_cast<std::size_t>(kind));
}

}  // namespace

void JsonReader::read_plain(Json json, bool& value) {
  if (expect(json, Json::Kind::boolean)) value = json.boolean().value_or(false);
}

void JsonReader::read_plain(Json json, std::int64_t& value) {
  if (!expect(json, Json::Kind::number)) return;
  if (const auto whole = json.integer()) {
    value = *whole;
  } else {
    fail(fmt::format("must be a whole number below 2^53, not {}.", json.dump()));
  }
}

void JsonReader::read_plain(Json json, double& value) {
  if (expect(json, Json::Kind::number)) value = json.number().value_or(0);
}

void JsonReader::read_plain(Json json, std::string& value) {
  if (expect(json, Json::Kind::string)) value = json.string();
}

void JsonReader::read_plain(Json json, RawJson& value) { value.text = json.dump(); }

std::size_t JsonReader::read_choice(Json json, std::span<const std::string_view> choices) {
  if (!expect(json, Json::Kind::string)) return 0;
  const auto found = std::ranges::find(choices, json.string());
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  fail(fmt::format("cannot be \"{}\". Choose from: {}.", text::summary(json.string(), longest_quote),
                   text::join(choices)));
  return 0;
}

bool JsonReader::expect(Json json, Json::Kind kind) {
  if (json.is(kind)) return true;
  if (kind == Json::Kind::object) {
    // Parameters may be left out altogether, and Lua writes an empty table as [].
    const bool empty_array = json.is(Json::Kind::array) && !json.at(0).exists();
    if (empty_array || (json.is_null() && path_.empty())) return true;
  }
  fail(json.is_null() ? fmt::format("is missing. It must be {}.", describe(kind))
                      : fmt::format("must be {}, not {}.", describe(kind), describe(json.kind())));
  return false;
}

void JsonReader::refuse_unknown(Json json, std::span<const std::string_view> known) {
  for (const auto& [name, value] : json.members()) {
    if (value.is_null() || is_among(known, name)) continue;
    path_.push_back(name);
    fail(fmt::format("is not a known field. {}", text::suggest(name, known)));
    path_.pop_back();
    return;
  }
}

void JsonReader::fail(std::string_view problem) {
  if (error_) return;
  const auto subject =
      path_.empty() ? "The parameters" : fmt::format("\"{}\"", text::summary(text::join(path_, "."), longest_quote));
  error_ = Error{ErrorCode::invalid_params, fmt::format("{} {}", subject, problem)};
}

}  // namespace subagentd
