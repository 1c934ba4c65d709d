#pragma once

#include <span>

#include "protocol/error.hpp"
#include "protocol/json/traits.hpp"
#include "protocol/json/value.hpp"
#include "protocol/json/writer.hpp"

/// Typed values to and from JSON, by the descriptions of traits.hpp.
namespace subagentd {

template <class T>
void write_fields(JsonWriter& out, const T& value) {
  T::fields(value, [&](std::string_view name, const auto& field, std::string_view = {}) { out.member(name, field); });
}

template <class T>
void JsonWriter::value(const T& value) {
  if constexpr (std::same_as<T, bool>) {
    boolean(value);
  } else if constexpr (NamedEnum<T>) {
    string(name_of(value));
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    integer(static_cast<std::int64_t>(value));
  } else if constexpr (std::floating_point<T>) {
    number(value);
  } else if constexpr (std::convertible_to<const T&, std::string_view>) {
    string(value);
  } else if constexpr (std::same_as<T, RawJson>) {
    raw(value.text);
  } else if constexpr (is_instance<T, std::map>) {
    object([&] {
      for (const auto& [name, item] : value) member(name, item);
    });
  } else if constexpr (requires { value.begin(); }) {
    array([&] {
      for (const auto& item : value) this->value(item);
    });
  } else {
    object([&] { write_fields(*this, value); });
  }
}

template <class T>
void JsonWriter::member(std::string_view name, const T& value) {
  if constexpr (is_instance<T, std::optional>) {
    if (value) member(name, *value);
  } else {
    key(name);
    this->value(value);
  }
}

template <class T>
RawJson encode(const T& value) {
  JsonWriter out;
  out.value(value);
  return {out.take()};
}

/// What to do with a member that the type does not have. Refusing catches typos; ignoring reads newer data.
enum class UnknownFields : std::uint8_t { refuse, ignore };

/// Reads a value and keeps the first thing that was wrong with it. Null counts as absent.
class JsonReader {
 public:
  explicit JsonReader(UnknownFields unknown) : unknown_(unknown) {}

  template <class T>
  void read(Json json, T& value) {
    if constexpr (is_instance<T, std::optional>) {
      if (!json.is_null()) read(json, value.emplace());
    } else if constexpr (NamedEnum<T>) {
      value = static_cast<T>(read_choice(json, names_of(T{})));
    } else if constexpr (std::same_as<T, bool> || std::same_as<T, double> || std::same_as<T, std::string> ||
                         std::same_as<T, RawJson> || std::same_as<T, std::int64_t>) {
      read_plain(json, value);
    } else if constexpr (std::is_enum_v<T>) {
      std::int64_t number = 0;
      read_plain(json, number);
      value = static_cast<T>(number);
    } else if constexpr (is_instance<T, std::vector>) {
      if (!expect(json, Json::Kind::array)) return;
      for (const Json item : json.items()) read_at(std::to_string(value.size()), item, value);
    } else if constexpr (is_instance<T, std::map>) {
      if (!expect(json, Json::Kind::object)) return;
      for (const auto& [name, item] : json.members()) read_member(name, item, value[std::string(name)]);
    } else {
      read_struct(json, value);
    }
  }

  const std::optional<Error>& error() const { return error_; }

 private:
  template <class T>
  void read_struct(Json json, T& value) {
    if (!expect(json, Json::Kind::object)) return;
    if (unknown_ == UnknownFields::refuse) {
      std::vector<std::string_view> known;
      T::fields(value, [&](std::string_view name, auto&, std::string_view = {}) { known.push_back(name); });
      refuse_unknown(json, known);
    }
    T::fields(value,
              [&](std::string_view name, auto& field, std::string_view = {}) { read_member(name, json[name], field); });
  }

  template <class T>
  void read_member(std::string_view name, Json json, T& value) {
    if (error_) return;
    path_.push_back(name);
    read(json, value);
    path_.pop_back();
  }

  template <class T>
  void read_at(const std::string& index, Json json, std::vector<T>& items) {
    read_member(index, json, items.emplace_back());
  }

  void read_plain(Json json, bool& value);
  void read_plain(Json json, std::int64_t& value);
  void read_plain(Json json, double& value);
  void read_plain(Json json, std::string& value);
  static void read_plain(Json json, RawJson& value);
  std::size_t read_choice(Json json, std::span<const std::string_view> choices);
  bool expect(Json json, Json::Kind kind);
  void refuse_unknown(Json json, std::span<const std::string_view> known);
  void fail(std::string_view problem);

  UnknownFields unknown_;
  std::vector<std::string_view> path_;
  std::optional<Error> error_;
};

template <class T>
Result<T> decode(Json json, UnknownFields unknown) {
  T value{};
  JsonReader reader(unknown);
  reader.read(json, value);
  if (const auto& error = reader.error()) return failure(*error);
  return value;
}

}  // namespace subagentd
