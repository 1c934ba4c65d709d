// OpenAI's Chat Completions, as OpenAI and the many compatible servers speak it.

#include <algorithm>
#include <map>

#include "model/dialect.hpp"
#include "model/reasoning_details.hpp"
#include "model/setback.hpp"

namespace subagentd {
namespace {

using Entry = Sending::Entry;

/// What Gemini takes in place of a signature, for a call that it did not make.
constexpr std::string_view foreign_call = R"({"google":{"thought_signature":"skip_thought_signature_validator"}})";

class ChatEncoder {
 public:
  ChatEncoder(JsonWriter& out, const Sending& sending)
      : out_(out),
        sending_(sending),
        marks_cache_(sending.model.provider.vendor == "openrouter" && mentions(sending.model.id, "claude") &&
                     !sending.has(Quirk::no_cache_marks)) {}

  void write() {
    write_options();
    write_function_tools(out_, sending_);
    out_.array("messages", [&] {
      out_.object([&] {
        out_.member("role", "system");
        write_content(sending_.request.system, {}, marks_cache_);
      });
      for (const auto& entry : sending_.history()) {
        const bool is_marked = marks_cache_ && &entry == &sending_.history().back();
        entry.is_assistant() ? write_assistant(entry) : write_user(entry.message.text, entry.message.images, is_marked);
        write_results(entry, is_marked);
      }
    });
  }

 private:
  void write_options() {
    const auto& model = sending_.model;
    out_.member("model", model.id);
    out_.member("stream", true);
    if (!sending_.has(Quirk::no_stream_options))
      out_.object("stream_options", [&] { out_.member("include_usage", true); });
    const auto effort = sending_.has(Quirk::no_effort_with_tools) ? "none" : sending_.effort();
    if (!effort.empty()) out_.member("reasoning_effort", effort);
    out_.member(sending_.has(Quirk::completion_limit) ? "max_completion_tokens" : "max_tokens",
                model.set_facts.max_output);
    if (model.provider.vendor == "openai" && !sending_.has(Quirk::no_cache_marks)) {
      out_.member("prompt_cache_key", fmt::format("{:x}", fixed_part_hash(sending_.request)));
    }
  }

  /// Plain text wherever that will do: not every server takes a list of parts.
  void write_content(std::string_view text, std::span<const protocol::Image> images, bool is_marked) {
    if (images.empty() && !is_marked) return out_.member("content", text);
    out_.array("content", [&] {
      out_.object([&] {
        out_.member("type", "text");
        out_.member("text", text);
        if (is_marked) write_cache_mark(out_);
      });
      for (const auto& image : images) {
        out_.object([&] {
          out_.member("type", "image_url");
          out_.object("image_url", [&] { out_.member("url", data_url(image)); });
        });
      }
    });
  }

  void write_user(std::string_view text, std::span<const protocol::Image> images, bool is_marked) {
    out_.object([&] {
      out_.member("role", "user");
      write_content(text, images, is_marked);
    });
  }

  void write_assistant(const Entry& entry) {
    out_.object([&] {
      out_.member("role", "assistant");
      out_.member("content", entry.message.text);
      if (!sending_.has(Quirk::no_reasoning_replay)) write_reasoning(entry);
      if (entry.call_ids.empty()) return;
      out_.array("tool_calls", [&] {
        for (std::size_t index = 0; index < entry.call_ids.size(); ++index) write_call(entry, index);
      });
    });
  }

  void write_reasoning(const Entry& entry) {
    if (const auto details = entry.kept["details"]; details.exists()) {
      out_.member("reasoning_details", RawJson{details.dump()});
    } else if (const auto field = entry.kept["field"].string(); !field.empty()) {
      out_.member(field, entry.message.reasoning);
    } else if (sending_.has(Quirk::needs_reasoning)) {
      out_.member("reasoning_content", "");
    }
  }

  void write_call(const Entry& entry, std::size_t index) {
    const auto& call = entry.message.calls[index].call;
    out_.object([&] {
      out_.member("id", entry.call_ids[index]);
      out_.member("type", "function");
      out_.object("function", [&] {
        out_.member("name", acceptable_name(call.tool));
        out_.member("arguments", call.arguments);
      });
      if (const auto extra = entry.kept["extras"][std::to_string(index)]; extra.exists()) {
        out_.member("extra_content", RawJson{extra.dump()});
      } else if (index == 0 && sending_.has(Quirk::needs_signatures)) {
        out_.member("extra_content", RawJson{std::string(foreign_call)});
      }
    });
  }

  /// A result can hold only text, so its image follows in a message of the user's.
  void write_results(const Entry& entry, bool is_marked) {
    std::vector<protocol::Image> images;
    for (std::size_t index = 0; index < entry.call_ids.size(); ++index) {
      const auto& each = entry.message.calls[index];
      out_.object([&] {
        out_.member("role", "tool");
        out_.member("tool_call_id", entry.call_ids[index]);
        write_content(result_text(each), {}, is_marked && index + 1 == entry.call_ids.size());
      });
      if (each.image) images.push_back(*each.image);
    }
    if (!images.empty()) write_user("The images in the tool results above, in order:", images, false);
  }

  JsonWriter& out_;
  const Sending& sending_;
  bool marks_cache_;
};

HttpRequest encode(const Sending& sending) {
  return sending.post("/chat/completions", json_object([&](JsonWriter& out) { ChatEncoder(out, sending).write(); }));
}

class ChatDecoder final : public ReplyDecoder {
 public:
  using ReplyDecoder::ReplyDecoder;

  Result<void> on_event(Json chunk) override {
    advance(Progress::arriving);
    const auto choice = chunk["choices"].at(0);
    const auto delta = choice["delta"];
    read_reasoning(delta);
    add_text(delta["content"].string());
    for (const auto part : delta["content"].items()) add_text(part["text"].string());
    add_text(delta["refusal"].string());
    for (const auto call : delta["tool_calls"].items()) read_call(call);
    if (chunk["usage"].is(Json::Kind::object)) read_usage(chunk["usage"]);
    return read_finish(choice["finish_reason"].string());
  }

  std::optional<RawJson> kept() const override {
    if (reasoning_field_.empty() && details_.empty() && extras_.empty()) return std::nullopt;
    return json_object([&](JsonWriter& out) {
      if (!details_.empty()) out.array("details", [&] { details_.write_items(out); });
      if (!extras_.empty()) out.member("extras", extras_);
      out.member("field", reasoning_field_);
    });
  }

 private:
  /// It goes back under the name that it came by. Some servers send it under both.
  void read_reasoning(Json delta) {
    for (const auto detail : delta["reasoning_details"].items()) details_.add(detail);
    for (const std::string_view field : {"reasoning_content", "reasoning"}) {
      if (reasoning_field_.empty() && delta[field].is(Json::Kind::string)) reasoning_field_ = field;
      if (delta[field].string().empty()) continue;
      reasoning_field_ = field;
      return add_reasoning(delta[field].string());
    }
  }

  /// Some servers leave `index` out or give every call index 0, so a new id always begins a new call.
  void read_call(Json delta) {
    auto& calls = reply().calls;
    const auto id = delta["id"].string();
    const auto name = delta["function"]["name"].string();
    const auto index = delta["index"].integer();
    const auto [place, is_new_index] = call_at_index_.try_emplace(index.value_or(last_index_), calls.size());
    last_index_ = place->first;
    const auto begins_another = [&](const protocol::ToolCall& open) {
      return id.empty() ? !index && !name.empty() && !open.tool.empty() : id != open.provider_id;
    };
    if (is_new_index || begins_another(calls[place->second])) {
      place->second = calls.size();
      calls.push_back({.provider_id = std::string(id)});
    }
    auto& call = calls[place->second];
    if (call.tool.empty()) call.tool = name;
    call.arguments += arguments_text(delta["function"]["arguments"]);
    if (!delta["extra_content"].is_null()) extras_[std::to_string(place->second)] = {delta["extra_content"].dump()};
  }

  void read_usage(Json usage) {
    const auto input = token_count(usage["prompt_tokens"]);
    const auto details = usage["prompt_tokens_details"];
    // Gemini counts reasoning only in the total.
    reply().usage = {input,
                     std::max(token_count(usage["completion_tokens"]), token_count(usage["total_tokens"]) - input),
                     std::max(token_count(details["cached_tokens"]), token_count(usage["prompt_cache_hit_tokens"]))};
    reply().cache_write_tokens = token_count(details["cache_write_tokens"]);
    if (const auto cost = usage["cost"].number(); cost >= 0.0) {
      // With the user's own key at the maker, OpenRouter's cost is only its fee.
      const auto upstream = usage["cost_details"]["upstream_inference_cost"].number();
      reply().usage.cost_usd = *cost + (usage["is_byok"].boolean() == true && upstream > 0.0 ? *upstream : 0);
    }
  }

  Result<void> read_finish(std::string_view reason) {
    if (reason.empty()) return {};
    if (reason == "error" || reason == "abort" || reason == "insufficient_system_resource" ||
        mentions(reason, "MALFORMED_FUNCTION_CALL")) {
      return failure(ErrorCode::provider_failed, "The reply was given up, with the finish reason \"{}\".", reason);
    }
    if (reason == "length") reply().end = ModelReply::End::output_limit;
    if (reason.starts_with("content_filter")) reply().end = ModelReply::End::filtered;
    advance(Progress::whole);
    return {};
  }

  std::map<std::int64_t, std::size_t> call_at_index_;
  std::int64_t last_index_ = 0;
  std::string_view reasoning_field_;
  ReasoningDetails details_;
  std::map<std::string, RawJson> extras_;  ///< Gemini's signatures, by the place of their call.
};

}  // namespace

const Dialect openai_chat{encode, make_decoder<ChatDecoder>};

}  // namespace subagentd
