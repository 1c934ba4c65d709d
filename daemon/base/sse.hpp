#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace subagentd {

/// Cuts a stream of server-sent events, however it was split, into the data of each event. Event names are dropped:
/// every API that we speak repeats them in the data.
class SseReader {
 public:
  enum class Framing : std::uint8_t { events, lines };  ///< With `lines`, each line is the data of one event.
  explicit SseReader(Framing framing = Framing::events) : framing_(framing) {}

  void feed(std::string_view bytes);
  /// The stream has ended, so a last event needs no blank line after it.
  void finish() { feed("\n\n\n"); }

  std::optional<std::string> next();

  /// Of the last event that has ended; empty if none had one.
  const std::string& last_id() const { return last_id_; }
  /// How long the server wants a client to wait before it connects again.
  std::optional<std::chrono::milliseconds> retry() const { return retry_; }

  /// How much is held for an event that has not ended.
  std::size_t pending_bytes() const { return buffer_.size() - start_ + (data_ ? data_->size() : 0); }

 private:
  std::optional<std::string_view> take_line();
  void read_field(std::string_view line);

  Framing framing_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t scanned_ = 0;
  bool after_cr_ = false;
  bool first_line_ = true;
  std::optional<std::string> data_;
  std::string id_;
  std::string last_id_;
  std::optional<std::chrono::milliseconds> retry_;
};

}  // namespace subagentd
