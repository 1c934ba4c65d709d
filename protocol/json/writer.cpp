#include "protocol/json/writer.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr auto is_plain = [] {
  std::array<bool, 256> plain{};
  for (std::size_t byte = ' '; byte < 0x80; ++byte) plain.at(byte) = byte != '"' && byte != '\\';
  return plain;
}();

/// Appends the character that `rest` starts with, which is not plain, and returns how many bytes it had.
std::size_t append_special(std::string& out, std::string_view rest) {
  switch (rest[0]) {
    case '"': out += "\\\""; return 1;
    case '\\': out += "\\\\"; return 1;
    case '\n': out += "\\n"; return 1;
    case '\r': out += "\\r"; return 1;
    case '\t': out += "\\t"; return 1;
    default: break;
  }
  const auto length = text::character_length(rest);
  if (length == 0) {
    out += text::replacement_character;
    return 1;
  }
  if (length == 1) {
    out += fmt::format("\\u{:04x}", static_cast<int>(rest[0]));
  } else {
    out += rest.substr(0, length);
  }
  return length;
}

}  // namespace

void JsonWriter::integer(std::int64_t value) {
  const fmt::format_int digits(value);
  raw({digits.data(), digits.size()});
}

void JsonWriter::number(double value) { raw(std::isfinite(value) ? fmt::format("{}", value) : "0"); }

void JsonWriter::string(std::string_view value) {
  separate();
  text_ += '"';
  while (!value.empty()) {
    std::size_t plain = 0;
    while (plain < value.size() && is_plain[static_cast<unsigned char>(value[plain])]) ++plain;
    text_.append(value.substr(0, plain));
    value.remove_prefix(plain);
    if (!value.empty()) value.remove_prefix(append_special(text_, value));
  }
  text_ += '"';
}

void JsonWriter::raw(std::string_view json) {
  separate();
  text_ += json;
}

void JsonWriter::key(std::string_view name) {
  string(name);
  text_ += ':';
  needs_comma_ = false;
}

void JsonWriter::separate() {
  if (needs_comma_) text_ += ',';
  needs_comma_ = true;
}

void JsonWriter::open(char bracket) {
  separate();
  text_ += bracket;
  needs_comma_ = false;
}

void JsonWriter::close(char bracket) {
  text_ += bracket;
  needs_comma_ = true;
}

}  // namespace subagentd
