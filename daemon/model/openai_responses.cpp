// OpenAI's Responses API, with nothing stored on its side.

#include "model/dialect.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using Entry = Sending::Entry;

class ResponsesEncoder {
 public:
  ResponsesEncoder(JsonWriter& out, const Sending& sending) : out_(out), sending_(sending) {}

  void write() {
    const auto& request = sending_.request;
    out_.member("model", sending_.model.id);
    out_.member("stream", true);
    out_.member("store", false);
    out_.member("max_output_tokens", sending_.model.set_facts.max_output);
    if (!sending_.has(Quirk::no_thinking)) write_reasoning();
    if (!sending_.has(Quirk::no_cache_marks))
      out_.member("prompt_cache_key", fmt::format("{:x}", fixed_part_hash(request)));
    if (!request.tools.empty()) {
      out_.array("tools", [&] {
        for (const auto* tool : request.tools) write_tool(*tool);
      });
    }
    if (!needs_breakpoint()) out_.member("instructions", request.system);
    out_.array("input", [&] {
      if (needs_breakpoint()) write_message("developer", request.system, {}, true);
      for (const auto& entry : sending_.history()) {
        entry.is_assistant() ? write_reply(entry) : write_message("user", entry.message.text, entry.message.images);
      }
    });
  }

 private:
  /// These models cache only up to a breakpoint, and their own is at the end, where no sibling's request is the same.
  bool needs_breakpoint() const {
    const auto& id = sending_.model.id;
    return (id.starts_with("gpt-5.6") || id.starts_with("gpt-6")) && !sending_.has(Quirk::no_cache_marks);
  }

  void write_reasoning() {
    out_.array("include", [&] { out_.string("reasoning.encrypted_content"); });
    out_.object("reasoning", [&] {
      if (const auto effort = sending_.effort(); !effort.empty()) out_.member("effort", effort);
      if (!sending_.has(Quirk::no_summary)) out_.member("summary", "auto");
    });
  }

  void write_tool(const ToolSpec& tool) {
    out_.object([&] {
      out_.member("type", "function");
      write_tool_members(out_, sending_, tool, "parameters");
      out_.member("strict", false);  // Else every optional parameter would be required.
    });
  }

  void write_message(std::string_view role, std::string_view text, std::span<const protocol::Image> images,
                     bool is_breakpoint = false) {
    out_.object([&] {
      out_.member("type", "message");
      out_.member("role", role);
      out_.array("content", [&] {
        write_text(role == "assistant" ? "output_text" : "input_text", text, is_breakpoint);
        for (const auto& image : images) write_image(image);
      });
    });
  }

  void write_text(std::string_view type, std::string_view text, bool is_breakpoint = false) {
    out_.object([&] {
      out_.member("type", type);
      out_.member("text", text);
      if (is_breakpoint) out_.object("prompt_cache_breakpoint", [&] { out_.member("mode", "explicit"); });
    });
  }

  void write_image(const protocol::Image& image) {
    out_.object([&] {
      out_.member("type", "input_image");
      out_.member("image_url", data_url(image));
      out_.member("detail", "auto");
    });
  }

  void write_reply(const Entry& entry) {
    if (!entry.kept.exists() && !entry.message.text.empty()) write_message("assistant", entry.message.text, {});
    replay_items(out_, entry, "function_call", [&](std::size_t index, Json item) {
      const auto& call = entry.message.calls[index].call;
      out_.object([&] {
        out_.member("type", "function_call");
        if (!item["id"].string().empty()) out_.member("id", item["id"].string());
        out_.member("call_id", entry.call_ids[index]);
        out_.member("name", acceptable_name(call.tool));
        out_.member("arguments", call.arguments);
      });
    });
    for (std::size_t index = 0; index < entry.call_ids.size(); ++index) {
      write_result(entry.call_ids[index], entry.message.calls[index]);
    }
  }

  void write_result(std::string_view call_id, const CallAndResult& call) {
    out_.object([&] {
      out_.member("type", "function_call_output");
      out_.member("call_id", call_id);
      if (!call.image) return out_.member("output", result_text(call));
      out_.array("output", [&] {
        write_text("input_text", result_text(call));
        write_image(*call.image);
      });
    });
  }

  JsonWriter& out_;
  const Sending& sending_;
};

HttpRequest encode(const Sending& sending) {
  return sending.post("/responses", json_object([&](JsonWriter& out) { ResponsesEncoder(out, sending).write(); }));
}

/// Deltas are only shown. Each item comes whole when it is done, and servers agree on that more than on the deltas.
class ResponsesDecoder final : public ReplyDecoder {
 public:
  using ReplyDecoder::ReplyDecoder;

  Result<void> on_event(Json event) override {
    auto type = event["type"].string();
    if (text::take_until(type, '.') != "response") return {};
    if (type != "created" && type != "queued" && type != "in_progress") advance(Progress::arriving);
    if (type == "output_text.delta" || type == "refusal.delta") add_text(event["delta"].string());
    if (type == "reasoning_summary_text.delta" || type == "reasoning_text.delta")
      add_reasoning(event["delta"].string());
    if (type == "reasoning_summary_part.added" && !reply().reasoning.empty()) add_reasoning("\n\n");
    if (type == "output_item.done") read_item(event["item"]);
    if (type == "completed" || type == "incomplete") read_end(event["response"]);
    if (type == "failed") return failure(ErrorCode::provider_failed, "The response failed, for no stated reason.");
    return {};
  }

  std::optional<RawJson> kept() const override {
    // Cut off, it may hold reasoning that leads to nothing, or text that never became an item.
    if (!is_worth_keeping_ || reply().end != ModelReply::End::finished) return std::nullopt;
    return subagentd::encode(items_);
  }

 private:
  void read_item(Json item) {
    has_items_ = true;
    const auto type = item["type"].string();
    if (type == "function_call") {
      reply().calls.push_back({.provider_id = std::string(item["call_id"].string()),
                               .tool = std::string(item["name"].string()),
                               .arguments = arguments_text(item["arguments"])});
      items_.push_back(json_object([&](JsonWriter& out) {
        out.member("id", item["id"].string());
        out.member("type", type);
      }));
    } else if (type == "message") {
      read_message(item);
    } else if (type == "reasoning" && (!item["encrypted_content"].string().empty() || item["content"].at(0).exists())) {
      // With neither, it is only the id of something that the server was told not to store.
      items_.push_back({item.dump()});
      is_worth_keeping_ = true;
    }
  }

  void read_message(Json item) {
    if (reply().text.size() == text_in_items_) {
      for (const auto part : item["content"].items())
        add_text(part[part["text"].exists() ? "text" : "refusal"].string());
    }
    text_in_items_ = reply().text.size();
    items_.push_back({item.dump()});
    is_worth_keeping_ |= !item["phase"].is_null();
  }

  void read_end(Json response) {
    if (!has_items_) {
      for (const auto item : response["output"].items()) read_item(item);
    }
    const auto usage = response["usage"];
    reply().usage = {token_count(usage["input_tokens"]), token_count(usage["output_tokens"]),
                     token_count(usage["input_tokens_details"]["cached_tokens"])};
    reply().cache_write_tokens = token_count(usage["input_tokens_details"]["cache_write_tokens"]);
    if (const auto reason = response["incomplete_details"]["reason"].string(); !reason.empty()) {
      reply().end = reason == "content_filter" ? ModelReply::End::filtered : ModelReply::End::output_limit;
    }
    advance(Progress::closed);
  }

  std::vector<RawJson> items_;
  std::size_t text_in_items_ = 0;
  bool has_items_ = false;
  bool is_worth_keeping_ = false;
};

}  // namespace

const Dialect openai_responses{encode, make_decoder<ResponsesDecoder>};

}  // namespace subagentd
