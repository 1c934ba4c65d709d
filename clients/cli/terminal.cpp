#include "cli/terminal.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <system_error>
#include <vector>

#include "protocol/rpc/framing.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

std::size_t columns_of(char32_t code) {
  if (code < 0x7F) return 1;
  use_utf8();
  const int width = wcwidth(static_cast<wchar_t>(code));
  return width < 0 ? 1 : static_cast<std::size_t>(width);
}

bool starts_with_closing_mark(std::string_view text) {
  return !text.empty() &&
         std::u32string_view(U"，。、；：！？）」』》").find(take_character(text).code) != std::u32string_view::npos;
}

/// After a failed read or write. Whoever shares the descriptor with us may have made it non-blocking.
bool wait_if_busy(int descriptor, short events) {
  pollfd wanted{.fd = descriptor, .events = events};
  return errno == EINTR || (errno == EAGAIN && poll(&wanted, 1, -1) >= 0);
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value != nullptr ? value : "";
}

}  // namespace

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (!wait_if_busy(descriptor, POLLOUT)) {
      return false;
    }
  }
  return true;
}

std::string_view read_some(int descriptor, std::span<char> buffer) {
  for (;;) {
    const auto count = read(descriptor, buffer.data(), buffer.size());
    if (count >= 0) return {buffer.data(), static_cast<std::size_t>(count)};
    if (!wait_if_busy(descriptor, POLLIN)) return {};
  }
}

Result<void> print(std::string_view text) {
  if (write_all(STDOUT_FILENO, isatty(STDOUT_FILENO) != 0 ? harmless(text) : text) || errno == EPIPE) return {};
  return failure(ErrorCode::io_failed, "Cannot write the output: {}.", std::generic_category().message(errno));
}

void print_error(std::string_view text) { write_all(STDERR_FILENO, text); }

void complain(std::string_view message) { print_error(fmt::format("subagentd: {}\n", harmless(message))); }

Result<std::string> read_standard_input() {
  std::string input;
  std::vector<char> buffer(64 << 10);
  for (std::string_view bytes; !(bytes = read_some(STDIN_FILENO, buffer)).empty();) {
    input += bytes;
    if (input.size() > rpc::max_message_bytes) {
      return failure(ErrorCode::too_large, "The input is over the limit of {} MiB.", rpc::max_message_bytes >> 20);
    }
  }
  if (input.starts_with(text::byte_order_mark)) input.erase(0, text::byte_order_mark.size());
  return input;
}

std::optional<std::string> ask_line(std::string_view question) {
  if (isatty(STDIN_FILENO) == 0) return std::nullopt;
  print_error(paint(Colour::bold, harmless(question)));
  std::vector<char> buffer(4096);
  const auto line = read_some(STDIN_FILENO, buffer);
  return line.empty() ? std::nullopt : std::optional<std::string>(text::trim(line));
}

std::string one_line(std::string_view text) {
  auto line = harmless(text);
  std::ranges::replace_if(line, [](char byte) { return byte == '\n' || byte == '\t'; }, ' ');
  return line;
}

std::string fit(std::string_view text, std::size_t columns) {
  auto line = one_line(text::head(text, 4096));
  if (width_of(line) <= columns) return line;
  std::string cut;
  std::size_t used = 1;  // By the ellipsis.
  for (std::string_view rest = line; !rest.empty();) {
    const auto [bytes, code] = take_character(rest);
    used += columns_of(code);
    if (used > columns) break;
    cut += bytes;
  }
  return columns == 0 ? "" : cut + "…";
}

std::size_t width_of(std::string_view harmless_line) {
  std::size_t width = 0;
  while (!harmless_line.empty()) {
    if (harmless_line.starts_with('\x1b')) {
      text::take_until(harmless_line, 'm');
    } else {
      width += columns_of(take_character(harmless_line).code);
    }
  }
  return width;
}

std::string measurable(std::string_view text) { return text::replace_all(harmless(text), "\t", "    "); }

std::vector<std::string_view> wrap(std::string_view line, std::size_t columns, Break where) {
  std::vector<std::string_view> rows;
  do {
    std::size_t end = 0;
    std::size_t word_end = 0;
    std::size_t used = 0;
    for (auto rest = line; !rest.empty();) {
      const auto code = take_character(rest).code;
      const auto width = columns_of(code);
      used += width;
      if (used > columns && end > 0) break;
      end = line.size() - rest.size();
      // Chinese has no spaces, and may be broken anywhere but before its punctuation.
      if (code == ' ' || (width == 2 && !starts_with_closing_mark(rest))) word_end = end;
    }
    if (where == Break::between_words && end < line.size() && word_end > 0) end = word_end;
    rows.push_back(line.substr(0, end));
    line.remove_prefix(end);
  } while (!line.empty());
  return rows;
}

void use_utf8() {
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  uselocale(utf8);
}

bool has_colour() {
  static const bool has = can_redraw() && variable("NO_COLOR").empty();
  return has;
}

std::string paint(Colour colour, std::string_view text) {
  return has_colour() ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text) : std::string(text);
}

bool can_redraw() { return isatty(STDERR_FILENO) != 0 && variable("TERM") != "dumb"; }

ScreenSize screen_size() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return {};
  return {size.ws_col, size.ws_row};
}

std::string age_text(std::int64_t time_ms) {
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  return duration_text(now.time_since_epoch().count() - time_ms);
}

}  // namespace subagentd::cli
