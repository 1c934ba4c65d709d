// Ollama's own API. Only here can a client set the context size, and forbid dropping what does not fit.

#include "model/dialect.hpp"

namespace subagentd {
namespace {

using Entry = Sending::Entry;

void write_images(JsonWriter& out, std::span<const protocol::Image> images) {
  if (images.empty()) return;
  out.array("images", [&] {
    for (const auto& image : images) out.string(image.data);
  });
}

void write_call(JsonWriter& out, std::string_view id, const protocol::ToolCall& call) {
  out.object([&] {
    out.member("id", id);
    out.object("function", [&] {
      out.member("name", acceptable_name(call.tool));
      out.member("arguments", RawJson{call.arguments});
    });
  });
}

void write_result(JsonWriter& out, std::string_view id, const CallAndResult& each) {
  out.object([&] {
    out.member("role", "tool");
    out.member("tool_call_id", id);
    out.member("tool_name", acceptable_name(each.call.tool));
    out.member("content", result_text(each));
    if (each.image) write_images(out, {&*each.image, 1});
  });
}

void write_entry(JsonWriter& out, const Entry& entry) {
  const auto& message = entry.message;
  out.object([&] {
    out.member("role", entry.is_assistant() ? "assistant" : "user");
    out.member("content", message.text);
    if (entry.kept.exists()) out.member("thinking", message.reasoning);
    write_images(out, message.images);
    if (message.calls.empty()) return;
    out.array("tool_calls", [&] {
      for (std::size_t at = 0; at < message.calls.size(); ++at)
        write_call(out, entry.call_ids[at], message.calls[at].call);
    });
  });
  for (std::size_t at = 0; at < message.calls.size(); ++at) write_result(out, entry.call_ids[at], message.calls[at]);
}

/// Only gpt-oss has levels. Other models think or do not.
void write_think(JsonWriter& out, const Sending& sending) {
  const auto effort = sending.effort();
  if (effort.empty() || sending.has(Quirk::no_thinking)) return;
  const bool is_level = effort == "low" || effort == "medium" || effort == "high";
  if (is_level && sending.model.id.starts_with("gpt-oss")) return out.member("think", effort);
  out.member("think", effort != "none");
}

HttpRequest encode(const Sending& sending) {
  auto body = json_object([&](JsonWriter& out) {
    out.member("model", sending.model.id);
    out.member("stream", true);
    out.member("truncate", false);
    out.member("shift", false);
    out.object("options", [&] {
      out.member("num_ctx", sending.model.context_window());
      out.member("num_predict", sending.model.set_facts.max_output);
    });
    write_think(out, sending);
    write_function_tools(out, sending);
    out.array("messages", [&] {
      out.object([&] {
        out.member("role", "system");
        out.member("content", sending.request.system);
      });
      for (const auto& entry : sending.history()) write_entry(out, entry);
    });
  });
  return sending.post("/api/chat", std::move(body));
}

class OllamaDecoder final : public ReplyDecoder {
 public:
  using ReplyDecoder::ReplyDecoder;

  Result<void> on_event(Json chunk) override {
    advance(Progress::arriving);
    const auto message = chunk["message"];
    add_reasoning(message["thinking"].string());
    add_text(message["content"].string());
    for (const auto call : message["tool_calls"].items()) {
      reply().calls.push_back({.provider_id = std::string(call["id"].string()),
                               .tool = std::string(call["function"]["name"].string()),
                               .arguments = arguments_text(call["function"]["arguments"])});
    }
    if (chunk["done"].boolean() != true) return {};
    reply().usage = {token_count(chunk["prompt_eval_count"]), token_count(chunk["eval_count"])};
    if (chunk["done_reason"].string() == "length") reply().end = ModelReply::End::output_limit;
    advance(Progress::closed);
    return {};
  }

  /// The text is in the history already. This only says that it was this model's.
  std::optional<RawJson> kept() const override {
    return reply().reasoning.empty() ? std::nullopt : std::optional(RawJson{"true"});
  }
};

}  // namespace

const Dialect ollama_chat{encode, make_decoder<OllamaDecoder>, SseReader::Framing::lines};

}  // namespace subagentd
