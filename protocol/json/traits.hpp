#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// How a type says what it looks like as JSON. One description serves reading, writing and the schema.
///
/// A struct lists its fields, each with an optional description. A std::optional field may be absent:
///     static void fields(auto& self, auto&& field) { field("path", self.path, "The file to read."); }
/// An enum names its values, in order, beside its definition:
///     constexpr auto names_of(Colour) { return names("red", "green"); }
namespace subagentd {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

template <class T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) { names_of(value); };

template <class... Names>
constexpr auto names(Names... each) {
  return std::array<std::string_view, sizeof...(Names)>{each...};
}

constexpr bool is_among(const auto& choices, std::string_view name) {
  return std::ranges::find(choices, name) != choices.end();
}

template <NamedEnum T>
constexpr std::string_view name_of(T value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

template <NamedEnum T>
constexpr std::optional<T> value_named(std::string_view name) {
  constexpr auto all = names_of(T{});
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index] == name) return static_cast<T>(index);
  }
  return std::nullopt;
}

/// An object with no members.
struct Empty {
  static void fields(auto& /*self*/, auto&& /*field*/) {}
};

}  // namespace subagentd
