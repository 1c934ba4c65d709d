#pragma once

#include "base/event_parser.hpp"
#include "model/dialect.hpp"
#include "model/setback.hpp"

namespace subagentd {

/// From the body of one response, however it is split, to its reply. It does no I/O.
class ReplyReader {
 public:
  ReplyReader(const Sending& sending, ReplyListener& listener);

  /// No bytes are the end.
  tl::expected<void, Setback> feed(std::string_view bytes);
  ReplyDecoder::Progress progress() const { return decoder_->progress(); }

  /// Call it once the reply is whole.
  Attempt take();
  /// Why there is no reply, though the response ended as if all were well.
  Diagnosis::Verdict unfinished(std::string_view content_type) const;

 private:
  tl::expected<void, Setback> read_event(std::string_view data);

  const Sending& sending_;
  Diagnosis diagnosis_;
  SseReader events_;
  EventParser parser_;
  std::unique_ptr<ReplyDecoder> decoder_;
  std::string opening_;
  bool has_events_ = false;
};

}  // namespace subagentd
