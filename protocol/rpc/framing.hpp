#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/error.hpp"

namespace subagentd::rpc {

inline constexpr std::size_t max_message_bytes = 32 << 20;

enum class Framing : std::uint8_t {
  undecided,  ///< The first byte that is not blank will choose.
  lines,      ///< One message a line.
  headers,    ///< Content-Length, as in LSP.
};

/// What goes before a message of this size, and what goes after it.
std::string frame_start(Framing framing, std::size_t message_bytes);
std::string frame_end(Framing framing);

/// Cuts a byte stream into messages, however it was split. Each fault is reported once, and reading goes on with the
/// next message that can be found. An oversized message is dropped as it arrives, never held.
class FrameReader {
 public:
  explicit FrameReader(std::size_t max_bytes = max_message_bytes) : max_bytes_(max_bytes) {}

  void feed(std::string_view bytes);
  /// No more bytes will come, so what is left is a last line or a fault.
  void finish() { finished_ = true; }

  /// A message, valid until the next `feed`; a fault; or nothing until more bytes come.
  using Next = std::optional<Result<std::string_view>>;
  Next next();

  Framing framing() const { return framing_; }
  /// Only between messages.
  void set_framing(Framing framing) { framing_ = framing; }

 private:
  std::string_view unread() const { return std::string_view(buffer_).substr(start_); }
  void consume(std::size_t bytes);
  std::optional<std::string_view> take_line();
  void choose_framing();
  Next next_line();
  Next next_with_headers();
  Next next_body();
  Next read_header(std::string_view line);
  Next lose_place(Error error);
  Error oversized() const;

  std::size_t max_bytes_;
  Framing framing_ = Framing::undecided;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t scanned_ = 0;  ///< So many unread bytes are known to hold no line end.
  bool finished_ = false;
  bool lost_ = false;  ///< A fault was reported, and what follows is its debris.
  bool in_headers_ = false;
  bool in_body_ = false;
  std::optional<std::size_t> body_bytes_;
};

}  // namespace subagentd::rpc
