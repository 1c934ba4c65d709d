#include "protocol/rpc/framing.hpp"

#include <algorithm>
#include <charconv>

#include "protocol/text.hpp"

namespace subagentd::rpc {
namespace {

constexpr std::size_t max_header_bytes = 8192;
constexpr std::size_t kept_capacity = 256 << 10;
constexpr std::string_view length_header = "content-length:";

bool looks_like_header(std::string_view line) {
  const auto colon = line.find(':');
  return colon != std::string_view::npos && std::ranges::all_of(line.substr(0, colon), [](unsigned char byte) {
           return std::isalnum(byte) != 0 || byte == '-';
         });
}

Error not_a_header(std::string_view line) {
  return {ErrorCode::parse_error,
          fmt::format("Expected a Content-Length header, but got \"{}\". Either the last length was wrong, or this "
                      "connection was meant to send a JSON message a line and did not begin with {{ or [.",
                      text::summary(line, 40))};
}

}  // namespace

std::string frame_start(Framing framing, std::size_t message_bytes) {
  return framing == Framing::headers ? fmt::format("Content-Length: {}\r\n\r\n", message_bytes) : "";
}

std::string frame_end(Framing framing) { return framing == Framing::headers ? "" : "\n"; }

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(start_, 0));
  if (buffer_.empty() && buffer_.capacity() > kept_capacity) buffer_.shrink_to_fit();
  buffer_ += bytes;
}

FrameReader::Next FrameReader::next() {
  if (framing_ == Framing::undecided) choose_framing();
  if (framing_ == Framing::undecided) return std::nullopt;
  return framing_ == Framing::lines ? next_line() : next_with_headers();
}

void FrameReader::consume(std::size_t bytes) {
  start_ += bytes;
  scanned_ = 0;
}

std::optional<std::string_view> FrameReader::take_line() {
  const auto rest = unread();
  const auto end = rest.find('\n', scanned_);
  if (end == std::string_view::npos && (!finished_ || rest.empty())) {
    scanned_ = rest.size();
    return std::nullopt;
  }
  const auto line = rest.substr(0, end);
  consume(std::min(line.size() + 1, rest.size()));
  return line;
}

void FrameReader::choose_framing() {
  const auto skip_blanks = [this] { consume(std::min(unread().find_first_not_of(" \t\r\n"), unread().size())); };
  for (skip_blanks(); unread().starts_with(text::byte_order_mark); skip_blanks()) consume(text::byte_order_mark.size());
  if (text::byte_order_mark.starts_with(unread())) return;
  framing_ = unread()[0] == '{' || unread()[0] == '[' ? Framing::lines : Framing::headers;
}

FrameReader::Next FrameReader::next_line() {
  while (const auto line = take_line()) {
    if (std::exchange(lost_, false)) continue;
    const auto message = text::trim(*line);
    if (message.size() > max_bytes_) return failure(oversized());
    if (!message.empty()) return message;
  }
  if (!lost_ && unread().size() <= max_bytes_ + 1) return std::nullopt;  // One more for a CR.
  consume(unread().size());
  return lose_place(oversized());
}

FrameReader::Next FrameReader::next_with_headers() {
  for (;;) {
    if (in_body_) {
      auto body = next_body();
      if (body || in_body_) return body;
    }
    const auto line = take_line();
    if (!line) break;
    if (auto fault = read_header(text::trim(*line))) return fault;
  }
  if (finished_ && std::exchange(in_headers_, false)) {
    return lose_place({ErrorCode::parse_error, "The input ended inside a message's headers."});
  }
  if (unread().size() <= max_header_bytes) return std::nullopt;
  auto error = not_a_header(unread());
  consume(unread().size() - 64);  // A header may have begun at the very end.
  return lose_place(std::move(error));
}

FrameReader::Next FrameReader::next_body() {
  const auto wanted = body_bytes_.value_or(0);
  const auto body = unread().substr(0, wanted);
  const bool whole = body.size() == wanted;
  if (!whole && !lost_ && !finished_) return std::nullopt;
  consume(body.size());
  if (!whole && !finished_) {
    body_bytes_ = wanted - body.size();
    return std::nullopt;
  }
  in_body_ = false;
  body_bytes_.reset();
  if (std::exchange(lost_, false)) return std::nullopt;
  if (whole) return body;
  return failure(ErrorCode::parse_error, "Content-Length promised {} bytes, but the input ended after {}.", wanted,
                 body.size());
}

FrameReader::Next FrameReader::read_header(std::string_view line) {
  if (line.empty()) {
    if (!std::exchange(in_headers_, false)) return std::nullopt;
    if (!body_bytes_) return lose_place({ErrorCode::parse_error, "A message has no Content-Length header."});
    in_body_ = true;
    lost_ = false;
    return *body_bytes_ > max_bytes_ ? lose_place(oversized()) : std::nullopt;
  }
  const auto at = text::lower(line).rfind(length_header);
  if (at == std::string::npos) {
    if (!looks_like_header(line)) return lose_place(not_a_header(line));
    in_headers_ = true;
    return std::nullopt;
  }
  const auto digits = text::trim(line.substr(at + length_header.size()));
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), length);
  if (error != std::errc() || end != digits.end()) {
    return lose_place({ErrorCode::parse_error, fmt::format("Content-Length must be a number of bytes, not \"{}\".",
                                                           text::summary(digits, 40))});
  }
  in_headers_ = true;
  body_bytes_ = length;
  return at == 0 ? std::nullopt : lose_place(not_a_header(line));
}

FrameReader::Next FrameReader::lose_place(Error error) {
  if (std::exchange(lost_, true)) return std::nullopt;
  return failure(std::move(error));
}

Error FrameReader::oversized() const {
  return {ErrorCode::too_large, fmt::format("The message is over the limit of {} MiB.", max_bytes_ >> 20)};
}

}  // namespace subagentd::rpc
