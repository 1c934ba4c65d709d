#include "base/json_schema.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using Kind = Json::Kind;

constexpr int max_depth = 256;
constexpr std::size_t max_checks = 2'000'000;

constexpr auto annotations = names("$schema", "$id", "$comment", "title", "description", "default", "examples",
                                   "format", "deprecated", "readOnly", "writeOnly");
constexpr auto holding_a_schema = names("items", "additionalProperties", "propertyNames", "not");
constexpr auto holding_a_list = names("anyOf", "oneOf", "allOf", "prefixItems");
constexpr auto holding_a_map = names("properties", "$defs", "definitions");
constexpr auto holding_a_number = names("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength",
                                        "maxLength", "minItems", "maxItems", "minProperties", "maxProperties");
constexpr auto type_names = names("null", "boolean", "number", "string", "array", "object", "integer");

std::vector<Json> one_or_many(Json value) {
  return value.is(Kind::array) ? value.items() : std::vector<Json>(1, value);
}

Json follow(Json root, std::string_view reference) {
  if (text::take_until(reference, '/') != "#") return {};
  while (!reference.empty()) root = root[text::take_until(reference, '/')];
  return root;
}

bool is_well_formed(std::string_view keyword, Json value, Json root) {
  const auto is_type = [](Json type) { return is_among(type_names, type.string()); };
  if (keyword == "type") return std::ranges::all_of(one_or_many(value), is_type);
  if (keyword == "$ref") return follow(root, value.string()).is(Kind::object);
  if (keyword == "pattern") return value.is(Kind::string) && RE2(std::string(value.string()), RE2::Quiet).ok();
  if (keyword == "uniqueItems") return value.is(Kind::boolean);
  if (keyword == "enum" || keyword == "required" || is_among(holding_a_list, keyword)) return value.is(Kind::array);
  if (is_among(holding_a_map, keyword)) return value.is(Kind::object);
  if (is_among(holding_a_number, keyword)) return value.is(Kind::number);
  return keyword == "const" || is_among(holding_a_schema, keyword) || is_among(annotations, keyword) ||
         keyword.starts_with("x-");
}

Result<void> check_schema(Json schema, Json root) {
  if (schema.is(Kind::boolean)) return {};
  if (!schema.is(Kind::object)) return failure(ErrorCode::invalid_params, "A schema must be a JSON object.");
  for (const auto& [keyword, value] : schema.members()) {
    if (!is_well_formed(keyword, value, root)) {
      return failure(ErrorCode::invalid_params,
                     "The schema's \"{}\" is malformed, or is a keyword that cannot be checked here.",
                     text::summary(keyword, 60));
    }
    auto inner = is_among(holding_a_list, keyword) ? value.items() : std::vector<Json>();
    if (is_among(holding_a_schema, keyword)) inner.push_back(value);
    if (is_among(holding_a_map, keyword)) {
      for (const auto& [name, each] : value.members()) inner.push_back(each);
    }
    for (const auto each : inner) {
      if (auto checked = check_schema(each, root); !checked) return checked;
    }
  }
  return {};
}

bool same_value(Json left, Json right) {
  return left.is(Kind::number) ? left.number() == right.number() : left.dump() == right.dump();
}

bool has_type(Json value, std::string_view type) {
  if (type == "integer") return value.number() && std::trunc(*value.number()) == *value.number();
  return type == type_names.at(static_cast<std::size_t>(value.kind()));
}

/// Each function gives what is wrong, or nothing.
class Checker {
 public:
  using Fault = std::optional<std::string>;

  explicit Checker(Json root) : root_(root) {}

  Fault check(Json schema, Json value, const std::string& where) {
    gave_up_ = gave_up_ || depth_ >= max_depth || ++checks_ > max_checks;
    if (gave_up_) return where;
    if (schema.boolean() == false) return where + " is not allowed";
    ++depth_;
    auto fault = check_itself(schema, value);
    if (fault) fault = fmt::format("{} {}", where, *fault);
    if (!fault) fault = check_members(schema, value, where);
    if (!fault) fault = check_items(schema, value, where);
    if (!fault) fault = check_combinations(schema, value, where);
    --depth_;
    return fault;
  }

  bool gave_up() const { return gave_up_; }

 private:
  Fault check_itself(Json schema, Json value) {
    const auto types = schema["type"];
    if (types.exists() &&
        std::ranges::none_of(one_or_many(types), [&](Json type) { return has_type(value, type.string()); })) {
      return "must be of type " + types.dump();
    }
    if (schema["const"].exists() && !same_value(value, schema["const"])) return "must be " + schema["const"].dump();
    if (schema["enum"].exists() &&
        std::ranges::none_of(schema["enum"].items(), [&](Json each) { return same_value(value, each); })) {
      return "must be one of " + schema["enum"].dump();
    }
    if (const auto number = value.number()) {
      if (const auto above = schema["exclusiveMinimum"].number(); above && *number <= *above)
        return fmt::format("must be over {}", *above);
      if (const auto below = schema["exclusiveMaximum"].number(); below && *number >= *below)
        return fmt::format("must be under {}", *below);
      return check_range(*number, schema["minimum"], schema["maximum"], "be", "");
    }
    if (value.is(Kind::string)) return check_string(schema, value.string());
    if (value.is(Kind::object)) {
      return check_range(static_cast<double>(value.members().size()), schema["minProperties"], schema["maxProperties"],
                         "have", " members");
    }
    if (!value.is(Kind::array)) return std::nullopt;
    std::set<std::string> seen;
    for (const auto item : schema["uniqueItems"].boolean() == true ? value.items() : std::vector<Json>()) {
      if (!seen.insert(item.dump()).second) return "must not hold the same item twice";
    }
    return check_range(static_cast<double>(value.items().size()), schema["minItems"], schema["maxItems"], "have",
                       " items");
  }

  Fault check_string(Json schema, std::string_view string) {
    if (schema["pattern"].exists()) {
      const std::string pattern(schema["pattern"].string());
      const auto& expression = patterns_.try_emplace(pattern, pattern, RE2::Quiet).first->second;
      if (!RE2::PartialMatch({string.data(), string.size()}, expression)) return "must match " + pattern;
    }
    const auto characters = std::ranges::count_if(string, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
    return check_range(static_cast<double>(characters), schema["minLength"], schema["maxLength"], "have",
                       " characters");
  }

  static Fault check_range(double amount, Json least, Json most, std::string_view verb, std::string_view unit) {
    if (amount < least.number().value_or(amount)) return fmt::format("must {} at least {}{}", verb, least.dump(), unit);
    if (amount > most.number().value_or(amount)) return fmt::format("must {} at most {}{}", verb, most.dump(), unit);
    return std::nullopt;
  }

  Fault check_members(Json schema, Json value, const std::string& where) {
    if (!value.is(Kind::object)) return std::nullopt;
    for (const auto name : schema["required"].items()) {
      if (!value[name.string()].exists()) return fmt::format("{} lacks {}", where, name.dump());
    }
    for (const auto& [name, member] : value.members()) {
      const auto place = fmt::format("{}.{}", where, text::summary(name, 60));
      const auto named = schema["properties"][name];
      if (auto fault = check(named.exists() ? named : schema["additionalProperties"], member, place)) return fault;
      if (!schema["propertyNames"].exists()) continue;
      const auto as_value = JsonDocument::parse(encode(name).text);
      if (auto fault = check(schema["propertyNames"], as_value->root(), "The name " + place)) return fault;
    }
    return std::nullopt;
  }

  Fault check_items(Json schema, Json value, const std::string& where) {
    for (std::size_t index = 0; value.at(index).exists(); ++index) {
      const auto positional = schema["prefixItems"].at(index);
      const auto place = fmt::format("{}[{}]", where, index);
      if (auto fault = check(positional.exists() ? positional : schema["items"], value.at(index), place)) return fault;
    }
    return std::nullopt;
  }

  Fault check_combinations(Json schema, Json value, const std::string& where) {
    auto all = schema["allOf"].items();
    if (schema["$ref"].exists()) all.push_back(follow(root_, schema["$ref"].string()));
    for (const auto each : all) {
      if (auto fault = check(each, value, where)) return fault;
    }
    const auto fits = [&](Json each) { return !check(each, value, where); };
    if (schema["not"].exists() && fits(schema["not"])) return where + " fits what \"not\" rules out";
    if (schema["anyOf"].exists() && std::ranges::none_of(schema["anyOf"].items(), fits))
      return where + " fits none of \"anyOf\"";
    if (schema["oneOf"].exists() && std::ranges::count_if(schema["oneOf"].items(), fits) != 1) {
      return where + " must fit exactly one of \"oneOf\"";
    }
    return std::nullopt;
  }

  Json root_;
  std::map<std::string, RE2> patterns_;
  int depth_ = 0;
  std::size_t checks_ = 0;
  bool gave_up_ = false;
};

}  // namespace

Result<JsonSchema> JsonSchema::parse(std::string_view text) {
  if (text.size() > max_bytes) return failure(ErrorCode::too_large, "The schema is over {} KiB.", max_bytes >> 10);
  auto document = JsonDocument::parse(text);
  if (!document) return failure(document.error());
  if (auto checked = check_schema(document->root(), document->root()); !checked) return failure(checked.error());
  JsonSchema schema;
  schema.document_ = std::move(*document);
  return schema;
}

Result<void> JsonSchema::check(Json value, const std::string& name) const {
  Checker checker(document_.root());
  const auto fault = checker.check(document_.root(), value, name);
  if (checker.gave_up()) return failure(ErrorCode::too_large, "The schema is circular, or too costly to check.");
  if (fault) return failure(ErrorCode::bad_output, "{}.", text::summary(*fault, 1000));
  return {};
}

}  // namespace subagentd
