#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "protocol/error.hpp"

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

/// Control characters, and those that reorder text, are spelt out. Line ends and tabs stay.
std::string harmless(std::string_view text);

/// Harmless, on one line, and at most `columns` wide. Chinese characters take two.
std::string fit(std::string_view text, std::size_t columns);
/// The same, and whole.
std::string one_line(std::string_view text);
std::size_t width_of(std::string_view harmless_line);

enum class Colour : std::uint8_t { bold = 1, dim = 2, red = 31, green = 32, yellow = 33, cyan = 36 };

/// For standard error. Honours NO_COLOR.
std::string paint(Colour colour, std::string_view text);

/// Whether standard error is a terminal that can move its cursor.
bool can_redraw();

struct ScreenSize {
  std::size_t columns = 80;
  std::size_t rows = 24;
};
ScreenSize screen_size();

/// Such as 850 ms, 4.2 s, 3 min, 5 h or 2 days.
std::string duration_text(std::int64_t milliseconds);

}  // namespace subagentd::cli
