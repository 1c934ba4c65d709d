#include "mcp/tool_call.hpp"

#include "mcp/form.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd::mcp {
namespace {

constexpr int max_rounds = 16;
constexpr std::size_t max_inputs_of_round = 8;
/// Before asking again a server that wants nothing but time.
constexpr std::chrono::milliseconds shortest_pause{250};

Request first_request(const ToolCall& call, std::chrono::seconds time_limit) {
  Request request{"tools/call", {{"name", encode(call.tool.name)}, {"arguments", {call.arguments}}}, time_limit};
  if (!call.tool.mirrored.empty())
    request.headers = mirror(call.tool.mirrored, JsonDocument::parse(call.arguments).value().root());
  request.headers.push_back(header_line("Mcp-Name", call.tool.name));
  request.caller = &call.caller;
  return request;
}

Task<Result<RawJson>> give_inputs(Json requests, Caller& caller, std::stop_token stop) {
  std::map<std::string, RawJson> responses;
  for (const auto& [key, request] : requests.members()) {
    const auto method = request["method"].string();
    if (method != "elicitation/create" || responses.size() == max_inputs_of_round)
      co_return failure(ErrorCode::io_failed, "It asks for {}, which it cannot have.", text::summary(method, 80));
    auto response = co_await fill_form(request["params"], caller, stop);
    responses.emplace(key, std::move(response));
  }
  co_return encode(responses);
}

}  // namespace

Task<Result<Response>> call_tool(Channel& channel, const ToolCall& call, std::chrono::seconds time_limit,
                                 std::stop_token stop) {
  const auto first = first_request(call, time_limit);
  auto request = first;
  auto waiting_since = loop::Clock::now();
  for (int rounds = 0; rounds < max_rounds;) {
    auto response = Response::successful(co_await channel.request(std::exchange(request, first), stop));
    if (!response || response->result["resultType"].string() != "input_required") co_return response;

    const auto state = response->result["requestState"];
    const auto wanted = response->result["inputRequests"];
    if (!state.is_null()) request.params["requestState"].text = state.dump();
    if (wanted.members().empty()) {
      const auto waited = loop::Clock::now() - waiting_since;
      if (waited >= time_limit) co_return no_answer_within(time_limit);
      co_await sleep_for(std::max<loop::Clock::duration>(shortest_pause, waited / 10), stop);
      continue;
    }
    auto inputs = co_await give_inputs(wanted, call.caller, stop);
    if (!inputs) co_return failure(inputs.error());
    request.params["inputResponses"] = std::move(*inputs);
    waiting_since = loop::Clock::now();
    ++rounds;
  }
  co_return failure(ErrorCode::io_failed, "It still asked for more after {} rounds.", max_rounds);
}

}  // namespace subagentd::mcp
