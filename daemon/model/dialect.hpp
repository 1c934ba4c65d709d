#pragma once

#include <memory>

#include "base/sse.hpp"
#include "model/sending.hpp"
#include "protocol/json/codec.hpp"

namespace subagentd {

/// Builds one reply from the events of one stream. Events that report an error never reach it.
class ReplyDecoder {
 public:
  explicit ReplyDecoder(ReplyListener& listener) : listener_(listener) {}
  ReplyDecoder(const ReplyDecoder&) = delete;
  ReplyDecoder& operator=(const ReplyDecoder&) = delete;
  virtual ~ReplyDecoder() = default;

  enum class Progress : std::uint8_t {
    waiting,  ///< Nothing shows yet that the model has read the request.
    arriving,
    whole,   ///< The reply is all there, though its usage may still follow.
    closed,  ///< Nothing more will come.
  };

  virtual Result<void> on_event(Json event) = 0;
  /// What the same model will need back with this reply, besides its text and calls.
  virtual std::optional<RawJson> kept() const = 0;

  Progress progress() const { return progress_; }
  void advance(Progress to) { progress_ = std::max(progress_, to); }
  ModelReply& reply() { return reply_; }
  const ModelReply& reply() const { return reply_; }

 protected:
  void add_text(std::string_view text);
  void add_reasoning(std::string_view text);

 private:
  ReplyListener& listener_;
  ModelReply reply_;
  Progress progress_ = Progress::waiting;
};

/// One provider API's wire format. Retries, queues and errors are the client's business, and the same for all.
struct Dialect {
  HttpRequest (*encode)(const Sending& sending);
  std::unique_ptr<ReplyDecoder> (*decoder)(ReplyListener& listener);
  SseReader::Framing framing = SseReader::Framing::events;
};

extern const Dialect anthropic_messages;
extern const Dialect ollama_chat;
extern const Dialect openai_chat;
extern const Dialect openai_responses;

const Dialect& dialect_of(Api api);

// What the dialects share.

template <class Decoder>
std::unique_ptr<ReplyDecoder> make_decoder(ReplyListener& listener) {
  return std::make_unique<Decoder>(listener);
}

/// 0 unless it is a sane number.
std::int64_t token_count(Json count);
/// A call's arguments as text, whether they came as text or as an object.
std::string arguments_text(Json arguments);
/// A model may call a tool by any name, but a provider refuses a history that holds a malformed one.
std::string acceptable_name(std::string_view name);
std::string_view result_text(const CallAndResult& call);
std::string data_url(const protocol::Image& image);

/// The tool's name, description and schema, the last as `schema_key`.
void write_tool_members(JsonWriter& out, const Sending& sending, const ToolSpec& tool, std::string_view schema_key);
/// The member "tools", as Chat Completions and Ollama have it.
void write_function_tools(JsonWriter& out, const Sending& sending);
void write_cache_mark(JsonWriter& out);

/// Replays the list of items that was kept of a reply, in its order. Items of `call_type` only hold a place: the calls
/// are written as the history has them, by `write_call(index, item)`.
void replay_items(JsonWriter& out, const Sending::Entry& entry, std::string_view call_type,
                  const std::function<void(std::size_t, Json)>& write_call);

}  // namespace subagentd
