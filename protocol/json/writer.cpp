#include "protocol/json/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "protocol/text.hpp"

namespace subagentd {
namespace {

using Word = std::uint64_t;
constexpr std::size_t longest_escape = std::string_view("\\u0000").size();

/// How many of these bytes, from the first, are ASCII that needs no escape. All are tested at once.
std::size_t plain_bytes_of(Word word) {
  static_assert(std::endian::native == std::endian::little);
  constexpr Word each = ~Word{0} / 0xFF;
  // A byte that is under the limit borrows, and so sets its top bit. Only later bytes can be set falsely.
  const auto under = [](Word bytes, Word limit) { return bytes - (each * limit); };
  const auto special = word | under(word, ' ') | under(word ^ (each * '"'), 1) | under(word ^ (each * '\\'), 1);
  return static_cast<std::size_t>(std::countr_zero(special & (each * 0x80))) / 8;
}

/// Takes the first character of `rest`, and writes it at `out`. Gives the end of that.
char* write_character(char* out, std::string_view& rest) {
  const auto write = [&](std::string_view written, std::size_t taken) {
    rest.remove_prefix(taken);
    return std::ranges::copy(written, out).out;
  };
  switch (rest[0]) {
    case '"': return write("\\\"", 1);
    case '\\': return write("\\\\", 1);
    case '\n': return write("\\n", 1);
    case '\r': return write("\\r", 1);
    case '\t': return write("\\t", 1);
    default: break;
  }
  const auto first = static_cast<unsigned char>(rest[0]);
  if (first < ' ') return write(fmt::format("\\u{:04x}", first), 1);
  const auto length = first < 0x80 ? 1 : text::character_length(rest);
  return length == 0 ? write(text::replacement_character, 1) : write(rest.substr(0, length), length);
}

/// Escapes as much of `rest` as surely fits, and gives what that became. Each request repeats a whole conversation, so
/// a long one spends most of its time here.
std::string_view escape_some(std::string_view& rest, std::span<char> buffer) {
  auto* out = buffer.data();
  const auto* const full = out + buffer.size() - sizeof(Word) - longest_escape;
  while (!rest.empty() && out < full) {
    if (rest.size() >= sizeof(Word)) {
      Word word = 0;
      std::memcpy(&word, rest.data(), sizeof word);
      std::memcpy(out, &word, sizeof word);
      const auto plain = plain_bytes_of(word);
      if (plain == sizeof word) {
        out += sizeof word;
        rest.remove_prefix(sizeof word);
        continue;
      }
      out += plain;
      rest.remove_prefix(plain);
    }
    out = write_character(out, rest);
  }
  return {buffer.data(), out};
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
  std::array<char, 4096> buffer;
  // With room for its escapes and for what follows, a long text is copied once.
  if (const auto wanted = text_.size() + value.size(); value.size() > buffer.size() && wanted > text_.capacity())
    text_.reserve(wanted + (value.size() / 4));
  while (!value.empty()) text_ += escape_some(value, buffer);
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
