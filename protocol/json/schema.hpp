#pragma once

#include "protocol/json/codec.hpp"

/// JSON Schema for the types that codec.hpp reads and writes. A struct with a `schema_name` is referred to by that
/// name, under #/components/schemas, instead of being spelt out.
namespace subagentd {

template <class T>
void write_schema(JsonWriter& out, std::string_view description = {});

/// Calls `visit(name, description, required, std::type_identity<Field>)` for each field of T.
template <class T>
void for_each_field(auto&& visit) {
  const T sample{};
  T::fields(sample, [&]<class Field>(std::string_view name, const Field&, std::string_view description = {}) {
    visit(name, description, !is_instance<Field, std::optional>, std::type_identity<Field>());
  });
}

/// The keywords of an object that has the fields of all `Parts`.
template <class... Parts>
void write_object_keywords(JsonWriter& out) {
  std::vector<std::string_view> required_names;
  const auto write_property = [&](std::string_view name, std::string_view description, bool required, auto type) {
    if (required) required_names.push_back(name);
    out.key(name);
    write_schema<typename decltype(type)::type>(out, description);
  };
  out.member("type", "object");
  out.object("properties", [&] { (for_each_field<Parts>(write_property), ...); });
  if (!required_names.empty()) out.member("required", required_names);
}

template <class T>
void write_keywords(JsonWriter& out) {
  if constexpr (is_instance<T, std::optional>) {
    write_keywords<typename T::value_type>(out);
  } else if constexpr (std::same_as<T, bool>) {
    out.member("type", "boolean");
  } else if constexpr (NamedEnum<T>) {
    out.member("type", "string");
    out.member("enum", names_of(T{}));
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    out.member("type", "integer");
  } else if constexpr (std::floating_point<T>) {
    out.member("type", "number");
  } else if constexpr (std::same_as<T, std::string>) {
    out.member("type", "string");
  } else if constexpr (is_instance<T, std::vector>) {
    out.member("type", "array");
    out.key("items");
    write_schema<typename T::value_type>(out);
  } else if constexpr (is_instance<T, std::map>) {
    out.member("type", "object");
    out.key("additionalProperties");
    write_schema<typename T::mapped_type>(out);
  } else if constexpr (requires { T::schema_name; }) {
    out.member("$ref", fmt::format("#/components/schemas/{}", T::schema_name));
  } else if constexpr (!std::same_as<T, RawJson>) {
    write_object_keywords<T>(out);
  }
}

template <class T>
void write_schema(JsonWriter& out, std::string_view description) {
  out.object([&] {
    write_keywords<T>(out);
    if (!description.empty()) out.member("description", description);
  });
}

template <class T>
RawJson schema_of() {
  JsonWriter out;
  write_schema<T>(out);
  return {out.take()};
}

}  // namespace subagentd
