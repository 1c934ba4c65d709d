#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "protocol/error.hpp"

namespace subagentd {

/// A read-only view into a JsonDocument, which must outlive it. Asking for what is not there gives null, so a path
/// into foreign data is one expression. Only value.cpp sees the JSON library, which keeps the build short.
class Json {
 public:
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

  Json() = default;

  Kind kind() const;
  bool is(Kind wanted) const { return kind() == wanted; }
  bool is_null() const { return is(Kind::null); }
  /// Tells a member that is null from one that is absent.
  bool exists() const { return value_ != nullptr; }

  Json operator[](std::string_view key) const;
  Json at(std::size_t index) const;
  std::vector<Json> items() const;
  std::vector<std::pair<std::string_view, Json>> members() const;

  std::optional<bool> boolean() const;
  /// Accepts 3.0 too: some languages have no other way to write 3.
  std::optional<std::int64_t> integer() const;
  std::optional<double> number() const;
  /// Empty unless this is a string.
  std::string_view string() const;

  std::string dump() const;

 private:
  friend class JsonDocument;
  explicit Json(const nlohmann::json* value) : value_(value) {}

  const nlohmann::json* value_ = nullptr;
};

/// Parsed JSON. Copies share it.
class JsonDocument {
 public:
  static constexpr std::size_t max_depth = 128;
  static constexpr std::size_t max_values = 1'000'000;

  /// The limits are for what comes from outside. An event of ours wraps such a value, so it may be a little past them.
  enum class Source : std::uint8_t { outside, ours };

  static Result<JsonDocument> parse(std::string_view text, Source source = Source::outside);

  Json root() const { return Json(root_.get()); }

 private:
  std::shared_ptr<const nlohmann::json> root_;
};

}  // namespace subagentd
