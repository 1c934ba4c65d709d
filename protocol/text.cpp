#include "protocol/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace subagentd::text {
namespace {

constexpr int max_continuations = 3;

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

char lower(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte; }

/// Two letters swapped count as one edit.
std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  auto above = row;
  for (std::size_t i = 1; i <= left.size(); ++i) {
    const auto two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= right.size(); ++j) {
      const auto same = [&](std::size_t in_left, std::size_t in_right) {
        return lower(left[in_left - 1]) == lower(right[in_right - 1]);
      };
      row[j] = std::min({above[j - 1] + (same(i, j) ? 0 : 1), above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::size_t character_length(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), is_continuation)) return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool not_a_character = (lead == 0xED && second > 0x9F) || (lead == 0xF4 && second > 0x8F);
  return overlong || not_a_character ? 0 : length;
}

std::string_view take_character(std::string_view& text) {
  const auto character = text.substr(0, std::max<std::size_t>(character_length(text), 1));
  text.remove_prefix(character.size());
  return character;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string_view head(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  for (int back = 0; back < max_continuations && bytes > 0 && is_continuation(text[bytes]); ++back) --bytes;
  return text.substr(0, bytes);
}

std::string_view tail(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  text = text.substr(text.size() - bytes);
  for (int on = 0; on < max_continuations && !text.empty() && is_continuation(text[0]); ++on) text.remove_prefix(1);
  return text;
}

std::string summary(std::string_view text, std::size_t bytes) {
  text = trim(text);
  const auto shown = trim(head(text.substr(0, text.find('\n')), bytes));
  return std::string(shown) + (shown.size() < text.size() ? "…" : "");
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& byte : lowered) byte = lower(byte);
  return lowered;
}

bool same_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, [](char a, char b) { return lower(a) == lower(b); });
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
    replaced.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  replaced.append(text);
  return replaced;
}

std::string_view take_until(std::string_view& text, char separator) {
  const auto taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::string join(std::span<const std::string_view> parts, std::string_view separator) {
  std::string joined;
  for (const auto& part : parts) joined.append(&part == parts.data() ? "" : separator).append(part);
  return joined;
}

std::string suggest(std::string_view given, std::span<const std::string_view> choices) {
  constexpr std::size_t longest_name = 128;
  constexpr std::size_t most_listed = 24;
  if (choices.empty()) return "There are none to choose from.";
  given = given.substr(0, longest_name);
  const auto distance = [&](std::string_view choice) { return edit_distance(given, choice); };
  // Of two that are as near, the one of the same length is the likelier: model for modle, not mode.
  const auto rank = [&](std::string_view choice) { return std::pair(distance(choice), choice.size() != given.size()); };
  const auto nearest = *std::ranges::min_element(choices, {}, rank);
  if (distance(nearest) <= std::max<std::size_t>(2, given.size() / 4)) {
    return fmt::format("Did you mean \"{}\"?", nearest);
  }
  const auto listed = choices.first(std::min(choices.size(), most_listed));
  return fmt::format("Choose from: {}{}", join(listed), listed.size() < choices.size() ? ", …" : ".");
}

}  // namespace subagentd::text
