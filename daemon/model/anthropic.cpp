// Anthropic's Messages API.

#include <algorithm>
#include <map>

#include "model/dialect.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using Entry = Sending::Entry;

constexpr std::int64_t usual_max_tokens = 32'000;
constexpr std::int64_t short_max_tokens = 4096;
constexpr std::int64_t least_thinking_budget = 1024;

class MessagesEncoder {
 public:
  MessagesEncoder(JsonWriter& out, const Sending& sending)
      : out_(out), sending_(sending), marks_cache_(!sending.has(Quirk::no_cache_marks)) {}

  void write() {
    const auto& request = sending_.request;
    out_.member("model", sending_.model.id);
    out_.member("stream", true);
    out_.member("max_tokens", max_tokens());
    if (!sending_.has(Quirk::no_thinking)) write_thinking();
    if (!request.tools.empty()) {
      out_.array("tools", [&] {
        for (const auto* tool : request.tools)
          out_.object([&] { write_tool_members(out_, sending_, *tool, "input_schema"); });
      });
    }
    if (!text::trim(request.system).empty()) out_.array("system", [&] { write_text(request.system, marks_cache_); });
    out_.array("messages", [&] { write_messages(); });
  }

 private:
  /// It is required, and counts against the window.
  std::int64_t max_tokens() const {
    if (sending_.model.set_facts.max_output) return *sending_.model.set_facts.max_output;
    if (sending_.has(Quirk::short_output)) return short_max_tokens;
    const auto facts = sending_.model.facts();
    const bool thinks_long = sending_.effort() == "xhigh" || sending_.effort() == "max";
    return std::min({usual_max_tokens * (thinks_long ? 2 : 1), facts.max_output.value_or(INT64_MAX),
                     facts.context_window.value_or(INT64_MAX) / 4});
  }

  void write_thinking() {
    auto effort = sending_.effort();
    if (effort == "minimal" || (effort == "none" && sending_.has(Quirk::always_thinks))) effort = "low";
    if (effort == "none") return out_.object("thinking", [&] { out_.member("type", "disabled"); });
    if (sending_.has(Quirk::thinking_budget)) return write_thinking_budget(effort);
    if (effort.empty() && !sending_.model.id.starts_with("claude-")) return;
    out_.object("thinking", [&] {
      out_.member("type", "adaptive");
      if (!sending_.has(Quirk::no_summary)) out_.member("display", "summarized");
    });
    if (!effort.empty()) out_.object("output_config", [&] { out_.member("effort", effort); });
  }

  void write_thinking_budget(std::string_view effort) {
    const auto budget = std::min<std::int64_t>(effort == "low"      ? 2048
                                               : effort == "medium" ? 8192
                                                                    : 24'000,
                                               max_tokens() * 3 / 4);
    if (effort.empty() || budget < least_thinking_budget || turn_began_without_thinking()) return;
    out_.object("thinking", [&] {
      out_.member("type", "enabled");
      out_.member("budget_tokens", budget);
    });
  }

  /// Thinking with a budget cannot be turned on in the middle of a turn, as after a change of model.
  bool turn_began_without_thinking() const {
    const auto history = sending_.history();
    const auto prompt =
        std::find_if(history.rbegin(), history.rend(), [](auto& entry) { return !entry.is_assistant(); });
    return prompt.base() != history.end() && !prompt.base()->kept.exists();
  }

  /// The cache is marked at the end, and where the last request ended: a mark finds an entry only 20 blocks back.
  void write_messages() {
    const auto history = sending_.history();
    const auto last_reply = std::find_if(history.rbegin(), history.rend(), std::mem_fn(&Entry::is_assistant));
    const auto ended_last_request = last_reply.base() - history.begin() - 2;
    for (std::ptrdiff_t at = 0; const auto& entry : history) {
      const bool is_marked = marks_cache_ && (at == ended_last_request || at + 1 == std::ssize(history));
      ++at;
      if (!entry.is_assistant()) {
        write_message("user", [&] { write_parts(entry.message.text, entry.message.images, is_marked); });
        continue;
      }
      write_message("assistant", [&] { write_reply(entry); });
      if (!entry.call_ids.empty()) write_message("user", [&] { write_results(entry, is_marked); });
    }
  }

  void write_message(std::string_view role, const std::function<void()>& write_blocks) {
    out_.object([&] {
      out_.member("role", role);
      out_.array("content", write_blocks);
    });
  }

  void write_reply(const Entry& entry) {
    if (!entry.kept.exists()) write_parts(entry.message.text, {}, false);
    replay_items(out_, entry, "tool_use", [&](std::size_t index, Json /*place*/) {
      const auto& call = entry.message.calls[index].call;
      out_.object([&] {
        out_.member("type", "tool_use");
        out_.member("id", entry.call_ids[index]);
        out_.member("name", acceptable_name(call.tool));
        out_.member("input", RawJson{call.arguments});
      });
    });
  }

  void write_results(const Entry& entry, bool is_marked) {
    for (std::size_t index = 0; index < entry.call_ids.size(); ++index) {
      const auto& each = entry.message.calls[index];
      out_.object([&] {
        out_.member("type", "tool_result");
        out_.member("tool_use_id", entry.call_ids[index]);
        if (each.image) {
          out_.array("content", [&] { write_parts(result_text(each), {&*each.image, 1}, false); });
        } else {
          out_.member("content", result_text(each));
        }
        if (each.failed) out_.member("is_error", true);
        if (is_marked && index + 1 == entry.call_ids.size()) write_cache_mark(out_);
      });
    }
  }

  void write_parts(std::string_view text, std::span<const protocol::Image> images, bool is_marked) {
    for (const auto& image : images) {
      out_.object([&] {
        out_.member("type", "image");
        out_.object("source", [&] {
          out_.member("type", "base64");
          out_.member("media_type", image.media_type);
          out_.member("data", image.data);
        });
      });
    }
    if (!text::trim(text).empty()) write_text(text, is_marked);
  }

  void write_text(std::string_view text, bool is_marked) {
    out_.object([&] {
      out_.member("type", "text");
      out_.member("text", text);
      if (is_marked) write_cache_mark(out_);
    });
  }

  JsonWriter& out_;
  const Sending& sending_;
  bool marks_cache_;
};

HttpRequest encode(const Sending& sending) {
  return sending.post("/messages", json_object([&](JsonWriter& out) { MessagesEncoder(out, sending).write(); }));
}

class MessagesDecoder final : public ReplyDecoder {
 public:
  using ReplyDecoder::ReplyDecoder;

  Result<void> on_event(Json event) override {
    const auto type = event["type"].string();
    if (type != "ping") advance(Progress::arriving);
    if (type == "message_start") read_usage(event["message"]["usage"]);
    if (type == "content_block_start") start_block(event["index"].integer().value_or(0), event["content_block"]);
    if (type == "content_block_delta") {
      const auto block = blocks_.find(event["index"].integer().value_or(0));
      if (block != blocks_.end()) extend(block->second, event["delta"]);
    }
    if (type == "message_stop") advance(Progress::closed);
    if (type != "message_delta") return {};
    read_usage(event["usage"]);
    return read_stop(event["delta"]["stop_reason"].string());
  }

  /// Thinking must go back where it was among the other blocks.
  std::optional<RawJson> kept() const override {
    if (std::ranges::none_of(blocks_, [](auto& each) { return each.second.type.ends_with("thinking"); })) return {};
    JsonWriter out;
    out.array([&] {
      for (const auto& [index, block] : blocks_) block.write(out);
    });
    return RawJson{out.take()};
  }

 private:
  struct Block {
    std::string type;
    std::string text;
    std::string seal;  ///< The signature of thinking, or all there is of redacted thinking.
    std::size_t call = 0;
    bool has_input_deltas = false;

    void write(JsonWriter& out) const {
      const bool is_text = type == "text" && !text::trim(text).empty();
      if (!is_text && type != "tool_use" && !type.ends_with("thinking")) return;
      out.object([&] {
        out.member("type", type);
        if (is_text || type == "thinking") out.member(type, text);
        if (type.ends_with("thinking")) out.member(type == "thinking" ? "signature" : "data", seal);
      });
    }
  };

  void start_block(std::int64_t index, Json start) {
    auto& block =
        blocks_[index] = {.type = std::string(start["type"].string()), .seal = std::string(start["data"].string())};
    if (block.type == "thinking" && !reply().reasoning.empty()) add_reasoning("\n\n");
    if (block.type == "tool_use") {
      block.call = reply().calls.size();
      reply().calls.push_back(
          {.provider_id = std::string(start["id"].string()), .tool = std::string(start["name"].string())});
      if (!start["input"].members().empty()) reply().calls.back().arguments = start["input"].dump();
    }
    extend(block, start);
  }

  void extend(Block& block, Json delta) {
    if (block.type == "tool_use") {
      const auto piece = delta["partial_json"].string();
      auto& arguments = reply().calls[block.call].arguments;
      if (!piece.empty() && !std::exchange(block.has_input_deltas, true)) arguments.clear();
      arguments += piece;
    } else if (block.type == "text" || block.type == "thinking") {
      const auto piece = delta[block.type].string();
      block.text += piece;
      block.seal += delta["signature"].string();
      block.type == "text" ? add_text(piece) : add_reasoning(piece);
    }
  }

  /// Each count is the total so far. Cached tokens are not among `input_tokens`.
  void read_usage(Json usage) {
    const auto update = [&](std::int64_t& total, std::string_view name) {
      total = std::max(total, token_count(usage[name]));
    };
    update(uncached_tokens_, "input_tokens");
    update(reply().usage.cached_tokens, "cache_read_input_tokens");
    update(reply().cache_write_tokens, "cache_creation_input_tokens");
    update(reply().usage.output_tokens, "output_tokens");
    reply().usage.input_tokens = uncached_tokens_ + reply().usage.cached_tokens + reply().cache_write_tokens;
  }

  Result<void> read_stop(std::string_view reason) {
    if (reason == "model_context_window_exceeded") return failure(ErrorCode::context_overflow, "{}", reason);
    if (reason == "schema_enforcement_failed") return failure(ErrorCode::provider_failed, "{}", reason);
    if (reason == "max_tokens") reply().end = ModelReply::End::output_limit;
    if (reason == "refusal") reply().end = ModelReply::End::filtered;
    if (!reason.empty()) advance(Progress::whole);
    return {};
  }

  std::map<std::int64_t, Block> blocks_;
  std::int64_t uncached_tokens_ = 0;
};

}  // namespace

const Dialect anthropic_messages{encode, make_decoder<MessagesDecoder>};

}  // namespace subagentd
