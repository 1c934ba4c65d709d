#include "mcp/form.hpp"

#include <algorithm>
#include <map>

#include "base/json_schema.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd::mcp {
namespace {

constexpr std::size_t max_fields = 32;
constexpr std::size_t max_options = 100;
constexpr std::size_t longest_text = 2000;
constexpr int max_tries = 3;
constexpr std::string_view go_on = "Continue";
constexpr std::string_view go_back = "Change";
constexpr std::string_view give_up = "Decline";

RawJson refusal(std::string_view action) {
  return json_object([&](JsonWriter& out) { out.member("action", action); });
}

class Field {
 public:
  Field(std::string_view name, Json schema) : name_(name), schema_(schema), type_(schema["type"].string()) {
    const auto choices = type_ == "array" ? schema["items"] : schema;
    for (const auto each : choices["enum"].items()) options_.emplace_back(each.string());
    for (const auto* keyword : {"oneOf", "anyOf"}) {
      for (const auto each : choices[keyword].items()) options_.emplace_back(each["const"].string());
    }
    if (type_ == "boolean") options_ = {"yes", "no"};
    options_.resize(std::min(options_.size(), max_options));
  }

  /// Nothing if the user gave no fitting value, and there is no default to accept.
  Task<std::optional<RawJson>> ask(Caller& caller, std::stop_token stop) const {
    std::string objection;
    for (int tries = 0; tries < max_tries && !stop.stop_requested(); ++tries) {
      const auto answer = co_await caller.ask(objection + question(), options_, stop);
      const auto typed = text::trim(answer ? std::string_view(*answer) : "");
      if (typed.empty() && schema_["default"].is_null()) break;
      if (typed.empty()) co_return RawJson{schema_["default"].dump()};
      auto value = value_of(typed);
      const auto bounded = value ? check_bounds(*value) : Result<void>();
      if (value && bounded) co_return value;
      objection = fmt::format("That does not fit{} ", bounded ? "." : ": " + bounded.error().message);
    }
    co_return std::nullopt;
  }

 private:
  std::string question() const {
    std::string asked(schema_["title"].string().empty() ? name_ : schema_["title"].string());
    if (const auto about = schema_["description"].string(); !about.empty()) asked.append(": ").append(about);
    asked = text::summary(asked, longest_text);
    if (type_ == "integer" || type_ == "number") asked += type_ == "integer" ? " (a whole number)" : " (a number)";
    if (type_ == "array") asked += " (any of them, with commas between)";
    if (!schema_["default"].is_null())
      asked += fmt::format(" (no answer means {})", text::summary(schema_["default"].dump(), longest_text));
    return asked;
  }

  Result<void> check_bounds(const RawJson& value) const {
    const auto bounds = json_object([&](JsonWriter& out) {
      for (const auto* keyword : {"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"})
        out.member(keyword, schema_[keyword].number());
    });
    const auto document = JsonDocument::parse(value.text).value_or(JsonDocument());
    return JsonSchema::parse(bounds.text).and_then([&](const auto& each) { return each.check(document.root(), "it"); });
  }

  bool is_allowed(std::string_view value) const { return options_.empty() || std::ranges::count(options_, value) > 0; }

  std::optional<RawJson> value_of(std::string_view typed) const {
    if (type_ == "boolean") {
      const auto word = text::lower(typed);
      return is_allowed(word) ? std::optional(encode(word == "yes")) : std::nullopt;
    }
    if (type_ == "integer" || type_ == "number") {
      const auto parsed = JsonDocument::parse(typed).value_or(JsonDocument());
      const bool fits = type_ == "integer" ? parsed.root().integer().has_value() : parsed.root().number().has_value();
      return fits ? std::optional(RawJson{parsed.root().dump()}) : std::nullopt;
    }
    if (type_ != "array") return is_allowed(typed) ? std::optional(encode(std::string(typed))) : std::nullopt;
    std::vector<std::string> items;
    while (!typed.empty()) {
      if (!is_allowed(items.emplace_back(text::trim(text::take_until(typed, ','))))) return std::nullopt;
    }
    return encode(items);
  }

  std::string_view name_;
  Json schema_;
  std::string_view type_;
  std::vector<std::string> options_;
};

/// Nothing if a field that is required has no value.
Task<std::optional<RawJson>> ask_fields(Json schema, Caller& caller, std::stop_token stop) {
  std::map<std::string, RawJson> content;
  for (const auto& [name, property] : schema["properties"].members()) {
    const Field field(name, property);
    if (auto value = co_await field.ask(caller, stop)) content.emplace(name, std::move(*value));
  }
  const auto is_missing = [&](Json name) { return !content.contains(std::string(name.string())); };
  if (stop.stop_requested() || std::ranges::any_of(schema["required"].items(), is_missing)) co_return std::nullopt;
  co_return encode(content);
}

bool chose(const std::optional<std::string>& answer, std::string_view option) {
  return answer && text::same_ignoring_case(text::trim(*answer), option);
}

}  // namespace

Task<RawJson> fill_form(Json params, Caller& caller, std::stop_token stop) {
  const auto schema = params["requestedSchema"];
  const auto fields = schema["properties"].members().size();
  if (params["mode"].string() == "url" || fields > max_fields) co_return refusal("decline");
  std::vector<std::string> choices{std::string(go_on), std::string(give_up)};
  auto choice = co_await caller.ask(std::string(text::head(params["message"].string(), longest_text)), choices, stop);

  std::optional content = RawJson{"{}"};
  choices.emplace(choices.begin() + 1, go_back);
  for (bool is_wanted = fields > 0 && chose(choice, go_on); is_wanted; is_wanted = chose(choice, go_back)) {
    content = co_await ask_fields(schema, caller, stop);
    if (!content) co_return refusal("cancel");
    choice = co_await caller.ask("Send these answers? " + content->text, choices, stop);
  }
  if (!chose(choice, go_on)) co_return refusal(choice ? "decline" : "cancel");
  co_return json_object([&](JsonWriter& out) {
    out.member("action", "accept");
    out.member("content", content);
  });
}

}  // namespace subagentd::mcp
