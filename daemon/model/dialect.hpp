#pragma once

#include <memory>

#include "model/model.hpp"
#include "platform/http.hpp"

namespace subagentd {

/// Builds one reply from the events of one stream.
class ReplyDecoder {
 public:
  ReplyDecoder() = default;
  ReplyDecoder(const ReplyDecoder&) = delete;
  ReplyDecoder& operator=(const ReplyDecoder&) = delete;
  virtual ~ReplyDecoder() = default;

  enum class Progress : std::uint8_t {
    arriving,
    whole,   ///< The reply is all there, though its usage may still follow.
    closed,  ///< Nothing more will come.
  };

  virtual Result<void> on_event(std::string_view data) = 0;
  virtual Progress progress() const = 0;
  virtual ModelReply take() = 0;
};

/// One provider API's wire format. Retries, queues and errors are the client's business, and the same for all.
struct Dialect {
  HttpRequest (*encode)(const ModelRequest& request);
  std::unique_ptr<ReplyDecoder> (*decoder)(ReplyListener& listener);
};

extern const Dialect openai_chat;

}  // namespace subagentd
