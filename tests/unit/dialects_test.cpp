#include <doctest/doctest.h>

#include "model/reply_reader.hpp"
#include "model/silent_listener.hpp"
#include "splits.hpp"

using namespace subagentd;

namespace {

struct Sample {
  Api api;
  std::string_view stream;
};

// Each is one reply: it thinks "嗯", says "é😀" with the emoji in two halves, and reads the file "a".
constexpr std::array samples{
    Sample{Api::openai_chat, R"(: keep-alive

data: {"choices":[{"delta":{"reasoning_content":"嗯"}}]}

data: {"choices":[{"delta":{"content":"é\ud83d"}}]}

data: {"choices":[{"delta":{"content":"\ude00"}}]}

data: {"choices":[{"delta":{"tool_calls":[{"id":"c","function":{"name":"read","arguments":"{\"path\""}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"function":{"arguments":":\"a\"}"}}]},"finish_reason":"stop"}]}

data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":3}}

data: [DONE]
)"},
    Sample{Api::anthropic, R"(event: message_start
data: {"type":"message_start","message":{"usage":{"input_tokens":2,"cache_read_input_tokens":5,"output_tokens":1}}}

data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"嗯"}}

data: {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"s"}}

data: {"type":"content_block_start","index":1,"content_block":{"type":"text","text":"é\ud83d"}}

data: {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"\ude00"}}

data: {"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"c","name":"read"}}

data: {"type":"content_block_delta","index":2,"delta":{"partial_json":"{\"path\":\"a\"}"}}

data: {"type":"something_new"}

data: {"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":3}}
)"},
    Sample{Api::openai_responses, R"(data: {"type":"response.reasoning_summary_text.delta","delta":"嗯"}

data: {"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"s"}}

data: {"type":"response.output_text.delta","delta":"é\ud83d"}

data: {"type":"response.output_text.delta","delta":"\ude00"}

data: {"type":"response.output_item.done",
data:  "item":{"type":"function_call","call_id":"c","name":"read","arguments":"{\"path\":\"a\"}"}}

data: {"type":"response.completed","response":{"usage":{"input_tokens":7,"output_tokens":3}}}
)"},
    Sample{Api::ollama, R"({"message":{"thinking":"嗯"}}
{"message":{"content":"é\ud83d"}}
{"message":{"content":"\ude00","tool_calls":[{"id":"c","function":{"name":"read","arguments":{"path":"a"}}}]}}
{"done":true,"prompt_eval_count":7,"eval_count":3}
)"},
};

std::string read(Api api, std::vector<std::string_view> pieces) {
  const Model model{{.api = api}};
  const Environment env;
  const ModelRequest request{.env = env};
  const Sending sending(request, model, {});
  SilentListener listener;
  ReplyReader reader(sending, listener);
  pieces.emplace_back();
  for (const auto piece : pieces) {
    if (!reader.feed(piece)) return "no reply";
  }
  if (reader.progress() < ReplyDecoder::Progress::whole) return "no reply";
  const auto reply = reader.take().value();
  return fmt::format("{} {} {} {} {} {}+{} {}", reply.reasoning, reply.text, reply.calls.at(0).provider_id,
                     reply.calls[0].tool, reply.calls[0].arguments, reply.usage.input_tokens, reply.usage.output_tokens,
                     reply.provider_data ? "kept" : "lost");
}

}  // namespace

TEST_CASE("each dialect reads the same reply at every split of its stream") {
  const std::string expected = R"(嗯 é😀 c read {"path":"a"} 7+3 kept)";
  for (const auto& sample : samples) {
    for (std::size_t at = 1; at < sample.stream.size(); ++at) {
      REQUIRE(read(sample.api, {sample.stream.substr(0, at), sample.stream.substr(at)}) == expected);
    }
    for (unsigned seed = 0; seed < 40; ++seed)
      REQUIRE(read(sample.api, split_at_random(sample.stream, seed)) == expected);
  }
}

TEST_CASE("a stream that ends before its call is whole gives no reply") {
  for (const auto& sample : samples) {
    for (std::size_t at = 1; at < sample.stream.rfind("path"); ++at) {
      REQUIRE(read(sample.api, {sample.stream.substr(0, at)}) == "no reply");
    }
  }
}
