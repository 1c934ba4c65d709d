#include "protocol/json/value.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "protocol/text.hpp"

namespace subagentd {
namespace {

/// The end of the text if there is none. A quote after an odd number of backslashes is part of the string.
std::size_t closing_quote(std::string_view text, std::size_t opening) {
  for (auto at = text.find('"', opening + 1); at != text.npos; at = text.find('"', at + 1)) {
    const auto backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return at;
  }
  return text.size();
}

/// Refuses, before anything is allocated, text that would parse into a structure too deep or too large.
Result<void> check_shape(std::string_view text) {
  std::size_t depth = 0;
  std::size_t values = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') {
      at = closing_quote(text, at);
    } else if (byte == '[' || byte == '{') {
      if (++depth > JsonDocument::max_depth) {
        return failure(ErrorCode::too_large, "The JSON is nested deeper than {} levels.", JsonDocument::max_depth);
      }
    } else if (byte == ']' || byte == '}') {
      if (depth > 0) --depth;
    } else if (byte == ',' && ++values > JsonDocument::max_values) {
      return failure(ErrorCode::too_large, "The JSON holds more than {} values.", JsonDocument::max_values);
    }
  }
  return {};
}

}  // namespace

Result<JsonDocument> JsonDocument::parse(std::string_view text, Source source) {
  if (source == Source::outside) {
    if (auto shape = check_shape(text); !shape) return failure(shape.error());
  }
  try {
    JsonDocument document;
    document.root_ = std::make_shared<const nlohmann::json>(nlohmann::json::parse(text));
    return document;
  } catch (const nlohmann::json::exception& error) {
    std::string_view reason = error.what();
    text::take_until(reason, ' ');  // The library's own id for the error.
    // What it last read may be a key or a whole file.
    reason = reason.substr(0, reason.find("; last read"));
    return failure(ErrorCode::parse_error, "Invalid JSON: {}.", text::summary(reason, 200));
  }
}

Json::Kind Json::kind() const {
  if (value_ == nullptr) return Kind::null;
  if (value_->is_string()) return Kind::string;
  if (value_->is_object()) return Kind::object;
  if (value_->is_array()) return Kind::array;
  if (value_->is_number()) return Kind::number;
  return value_->is_boolean() ? Kind::boolean : Kind::null;
}

Json Json::operator[](std::string_view key) const {
  if (!is(Kind::object)) return {};
  const auto found = value_->find(key);
  return found == value_->end() ? Json() : Json(&*found);
}

Json Json::at(std::size_t index) const {
  return is(Kind::array) && index < value_->size() ? Json(&(*value_)[index]) : Json();
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (!is(Kind::array)) return items;
  items.reserve(value_->size());
  for (const auto& item : *value_) items.push_back(Json(&item));
  return items;
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
  std::vector<std::pair<std::string_view, Json>> members;
  if (!is(Kind::object)) return members;
  members.reserve(value_->size());
  for (const auto& [key, value] : value_->get_ref<const nlohmann::json::object_t&>()) {
    members.emplace_back(key, Json(&value));
  }
  return members;
}

std::optional<bool> Json::boolean() const {
  return is(Kind::boolean) ? std::optional(value_->get<bool>()) : std::nullopt;
}

std::optional<std::int64_t> Json::integer() const {
  constexpr double largest_exact = 9007199254740992.0;  // 2^53
  const auto value = number();
  if (!value || std::trunc(*value) != *value || std::abs(*value) > largest_exact) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

std::optional<double> Json::number() const {
  return is(Kind::number) ? std::optional(value_->get<double>()) : std::nullopt;
}

std::string_view Json::string() const {
  return is(Kind::string) ? std::string_view(value_->get_ref<const std::string&>()) : std::string_view();
}

std::string Json::dump() const { return value_ == nullptr ? "null" : value_->dump(); }

}  // namespace subagentd
