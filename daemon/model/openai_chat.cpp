// OpenAI's Chat Completions, as OpenAI and the many compatible servers speak it.

#include <algorithm>
#include <map>

#include "model/dialect.hpp"
#include "protocol/json/codec.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_calls_in_reply = 10'000;
constexpr std::size_t max_tool_name_bytes = 64;

/// A model may call a tool by any name, but a provider refuses a history that holds a malformed one.
std::string acceptable_name(std::string_view name) {
  std::string accepted(name.empty() ? "unnamed" : name.substr(0, max_tool_name_bytes));
  std::ranges::replace_if(accepted, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-'; }, '_');
  return accepted;
}

void write_call(JsonWriter& out, const protocol::ToolCall& call) {
  out.object([&] {
    out.member("id", call.provider_id);
    out.member("type", "function");
    out.object("function", [&] {
      out.member("name", acceptable_name(call.tool));
      out.member("arguments", call.arguments);
    });
  });
}

void write_message(JsonWriter& out, const Message& message) {
  if (message.text.empty() && message.calls.empty()) return;
  out.object([&] {
    out.member("role", message.role);
    out.member("content", message.text);
    if (message.calls.empty()) return;
    out.array("tool_calls", [&] {
      for (const auto& each : message.calls) write_call(out, each.call);
    });
  });
  for (const auto& each : message.calls) {
    out.object([&] {
      out.member("role", "tool");
      out.member("tool_call_id", each.call.provider_id);
      out.member("content", each.result);
    });
  }
}

void write_tool(JsonWriter& out, const ToolSpec& tool) {
  out.object([&] {
    out.member("type", "function");
    out.object("function", [&] {
      out.member("name", tool.name);
      out.member("description", tool.description);
      out.member("parameters", tool.parameters);
    });
  });
}

HttpRequest encode(const ModelRequest& request) {
  auto body = json_object([&](JsonWriter& out) {
    out.member("model", request.models[0].id);
    out.member("stream", true);
    out.object("stream_options", [&] { out.member("include_usage", true); });
    if (!request.tools.empty()) {
      out.array("tools", [&] {
        for (const auto* tool : request.tools) write_tool(out, *tool);
      });
    }
    out.array("messages", [&] {
      out.object([&] {
        out.member("role", "system");
        out.member("content", request.system);
      });
      for (const auto& message : request.history) write_message(out, message);
    });
  });
  HttpRequest http{.url = request.models[0].provider.base_url + "/chat/completions",
                   .headers = {"Content-Type: application/json", "Accept: text/event-stream"},
                   .body = std::move(body.text)};
  if (!request.models[0].key.empty()) http.headers.push_back("Authorization: Bearer " + request.models[0].key);
  return http;
}

class ChatDecoder final : public ReplyDecoder {
 public:
  explicit ChatDecoder(ReplyListener& listener) : listener_(listener) {}

  Result<void> on_event(std::string_view data) override {
    if (data.starts_with("[DONE]")) progress_ = Progress::closed;
    if (data.empty() || progress_ == Progress::closed) return {};
    const auto document = JsonDocument::parse(data);
    if (!document) return failure(ErrorCode::provider_failed, "{}", document.error().message);
    const auto chunk = document->root();
    if (!chunk["error"].is_null()) return failure(ErrorCode::provider_failed, "{}", data);

    const auto choice = chunk["choices"].at(0);
    read_text(choice["delta"]);
    for (const auto call : choice["delta"]["tool_calls"].items()) read_call(call);
    if (reply_.calls.size() > max_calls_in_reply) {
      return failure(ErrorCode::too_large, "The reply has more than {} tool calls.", max_calls_in_reply);
    }
    if (chunk["usage"].is(Json::Kind::object)) read_usage(chunk["usage"]);
    return read_finish(choice["finish_reason"].string());
  }

  Progress progress() const override { return progress_; }
  ModelReply take() override { return std::move(reply_); }

 private:
  void read_text(Json delta) {
    auto reasoning = delta["reasoning_content"].string();
    if (reasoning.empty()) reasoning = delta["reasoning"].string();
    if (!reasoning.empty()) {
      reply_.reasoning += reasoning;
      listener_.on_reasoning(reasoning);
    }
    for (const auto text : {delta["content"].string(), delta["refusal"].string()}) {
      if (text.empty()) continue;
      reply_.text += text;
      listener_.on_text(text);
    }
  }

  /// Some servers leave `index` out or give every call index 0, so a new id always begins a new call.
  void read_call(Json delta) {
    const auto id = delta["id"].string();
    const auto name = delta["function"]["name"].string();
    const auto index = delta["index"].integer();
    const auto [place, is_new_index] = call_at_index_.try_emplace(index.value_or(last_index_), reply_.calls.size());
    last_index_ = place->first;
    const auto begins_another = [&](const protocol::ToolCall& open) {
      return id.empty() ? !index && !name.empty() && !open.tool.empty() : id != open.provider_id;
    };
    if (is_new_index || begins_another(reply_.calls[place->second])) {
      place->second = reply_.calls.size();
      reply_.calls.push_back({.provider_id = std::string(id)});
    }
    auto& call = reply_.calls[place->second];
    if (call.tool.empty()) call.tool = name;
    const auto arguments = delta["function"]["arguments"];
    call.arguments += arguments.is(Json::Kind::object) ? arguments.dump() : std::string(arguments.string());
  }

  void read_usage(Json usage) {
    const auto count = [](Json tokens) { return std::clamp<std::int64_t>(tokens.integer().value_or(0), 0, INT32_MAX); };
    reply_.usage = {
        count(usage["prompt_tokens"]), count(usage["completion_tokens"]),
        std::max(count(usage["prompt_tokens_details"]["cached_tokens"]), count(usage["prompt_cache_hit_tokens"]))};
  }

  Result<void> read_finish(std::string_view reason) {
    if (reason.empty()) return {};
    if (reason == "error" || reason == "abort" || reason == "insufficient_system_resource") {
      return failure(ErrorCode::provider_failed, "The reply was given up, with the finish reason \"{}\".", reason);
    }
    if (reason == "length") reply_.end = ModelReply::End::output_limit;
    if (reason == "content_filter") reply_.end = ModelReply::End::filtered;
    progress_ = Progress::whole;
    return {};
  }

  ReplyListener& listener_;
  ModelReply reply_;
  std::map<std::int64_t, std::size_t> call_at_index_;
  std::int64_t last_index_ = 0;
  Progress progress_ = Progress::arriving;
};

std::unique_ptr<ReplyDecoder> make_decoder(ReplyListener& listener) { return std::make_unique<ChatDecoder>(listener); }

}  // namespace

const Dialect openai_chat{encode, make_decoder};

}  // namespace subagentd
