#include "base/sse.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "protocol/text.hpp"

namespace subagentd {

void SseReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(start_, 0));
  buffer_ += bytes;
}

std::optional<std::string> SseReader::next() {
  while (auto line = take_line()) {
    if (std::exchange(first_line_, false) && line->starts_with(text::byte_order_mark)) {
      line->remove_prefix(text::byte_order_mark.size());
    }
    if (framing_ == Framing::lines && !line->empty()) return std::string(*line);
    if (!line->empty()) {
      read_field(*line);
      continue;
    }
    last_id_ = id_;
    if (data_) return std::exchange(data_, std::nullopt);
  }
  return std::nullopt;
}

void SseReader::read_field(std::string_view line) {
  const auto name = text::take_until(line, ':');
  if (line.starts_with(' ')) line.remove_prefix(1);
  if (name == "data" && data_) {
    data_->append("\n").append(line);
  } else if (name == "data") {
    data_ = line;
  } else if (name == "id") {
    id_ = line;
  } else if (std::uint32_t count = 0;
             name == "retry" && std::from_chars(line.begin(), line.end(), count).ec == std::errc()) {
    retry_ = std::chrono::milliseconds(count);
  }
}

/// A line ends with LF, CR or both.
std::optional<std::string_view> SseReader::take_line() {
  if (start_ < buffer_.size() && std::exchange(after_cr_, false) && buffer_[start_] == '\n') ++start_;
  const auto rest = std::string_view(buffer_).substr(start_);
  const auto* end =
      std::find_if(rest.begin() + scanned_, rest.end(), [](char byte) { return byte == '\n' || byte == '\r'; });
  if (end == rest.end()) {
    scanned_ = rest.size();
    return std::nullopt;
  }
  const std::string_view line(rest.begin(), end);
  after_cr_ = *end == '\r';
  start_ += line.size() + 1;
  scanned_ = 0;
  return line;
}

}  // namespace subagentd
