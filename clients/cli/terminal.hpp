#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/characters.hpp"
#include "protocol/error.hpp"
#include "protocol/figures.hpp"

/// Standard input and output, and text that is safe to put on a terminal.
namespace subagentd::cli {

bool write_all(int descriptor, std::string_view bytes);
/// Empty at the end of the input.
std::string_view read_some(int descriptor, std::span<char> buffer);

/// To standard output: made harmless if that is a terminal, and exactly as given if not.
Result<void> print(std::string_view text);
/// To standard error, as it is.
void print_error(std::string_view text);
/// "subagentd: MESSAGE" on standard error, made harmless.
void complain(std::string_view message);

Result<std::string> read_standard_input();

/// Trimmed. Nothing if standard input is not a terminal, or has ended.
std::optional<std::string> ask_line(std::string_view question);

/// Harmless, on one line, and at most `columns` wide. Chinese characters take two.
std::string fit(std::string_view text, std::size_t columns);
/// The same, and whole.
std::string one_line(std::string_view text);
/// What `paint` added takes no room.
std::size_t width_of(std::string_view harmless_line);

/// Harmless, with spaces for tabs, so that its width can be known.
std::string measurable(std::string_view text);

enum class Break : std::uint8_t { anywhere, between_words };

/// Cuts a measurable line into rows of at most `columns`, and loses none of it. An empty line is one row.
std::vector<std::string_view> wrap(std::string_view line, std::size_t columns, Break where);

/// Makes this thread's wide-character functions take UTF-8, whatever the user's locale.
void use_utf8();

enum class Colour : std::uint8_t { bold = 1, dim = 2, red = 31, green = 32, yellow = 33, cyan = 36 };

/// Whether `paint` does anything. Honours NO_COLOR.
bool has_colour();
/// For standard error.
std::string paint(Colour colour, std::string_view text);

/// Whether standard error is a terminal that can move its cursor.
bool can_redraw();

struct ScreenSize {
  std::size_t columns = 80;
  std::size_t rows = 24;
};
ScreenSize screen_size();

/// A duration_text for the time since a moment in milliseconds from 1970.
std::string age_text(std::int64_t time_ms);

}  // namespace subagentd::cli
