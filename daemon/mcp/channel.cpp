#include "mcp/channel.hpp"

#include <ranges>

#include "mcp/form.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/rpc/jsonrpc.hpp"
#include "protocol/text.hpp"

namespace subagentd::mcp {
namespace {

constexpr std::size_t max_posts = 1024;
constexpr std::size_t max_forms_of_call = 8;
constexpr std::size_t longest_message = 2000;

std::string progress_line(Json params) {
  auto line = fmt::format("{:g}", params["progress"].number().value_or(0));
  if (const auto total = params["total"].number()) line += fmt::format(" of {:g}", *total);
  const auto message = text::summary(params["message"].string(), longest_message);
  return fmt::format("{}{}{}\n", line, message.empty() ? "" : ": ", message);
}

}  // namespace

struct Channel::Pending {
  Pending(const Request& request, const std::stop_token& stop)
      : time_limit(request.time_limit), caller(request.caller), done(stop) {}

  void start_clock() {
    clock.start(time_limit, [this] {
      timed_out = true;
      done.request();
    });
  }

  std::chrono::seconds time_limit;
  Caller* caller;
  NestedStop done;
  loop::Timer clock;
  bool timed_out = false;
  std::optional<Response> response;
  TaskGroup forms;
};

Result<Response> Response::successful(Result<Response> response) {
  if (!response || response->error.is_null()) return response;
  return failure(ErrorCode::invalid_request, "It answered with error {}: {}",
                 response->error["code"].integer().value_or(0),
                 text::head(response->error["message"].string(), longest_message));
}

Failure no_answer_within(std::chrono::seconds time_limit) {
  return failure(ErrorCode::limit_reached, "It did not answer within {} seconds.", time_limit.count());
}

RawJson client_info() { return {R"({"name":"subagentd","version":")" SUBAGENTD_VERSION R"("})"}; }
RawJson client_capabilities() { return {R"({"elicitation":{"form":{}}})"}; }

Result<std::unique_ptr<Channel>> Channel::open(const Launch& launch, HttpClient& http) {
  auto channel = std::make_unique<Channel>();
  auto transport = launch.url ? reach_url(launch, http, *channel) : start_process(launch, *channel);
  if (!transport) return failure(transport.error());
  channel->transport_ = std::move(*transport);
  return channel;
}

Task<Result<Response>> Channel::request(Request request, std::stop_token stop) {
  if (lost_) co_return failure(*lost_);
  if (stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled.");
  const auto id = ++last_id_;
  Pending pending(request, stop);
  pending_.emplace(id, &pending);
  pending.start_clock();

  const auto sent = co_await transport_->send(outgoing(request, id), pending.done.token());
  Signal never;
  if (sent) co_await never.wait(pending.done.token());
  auto outcome = outcome_of(pending, sent, id);
  pending.done.request();
  co_await pending.forms.join();
  pending_.erase(id);
  settled_.notify_all();
  co_return outcome;
}

Outgoing Channel::outgoing(Request& request, std::int64_t id) const {
  if (is_stateless() || request.caller != nullptr) {
    request.params["_meta"] = json_object([&](JsonWriter& out) {
      if (request.caller != nullptr) out.member("progressToken", id);
      if (!is_stateless()) return;
      out.member("io.modelcontextprotocol/protocolVersion", version_);
      out.member("io.modelcontextprotocol/clientInfo", client_info());
      out.member("io.modelcontextprotocol/clientCapabilities", client_capabilities());
    });
  }
  return {rpc::request(std::to_string(id), request.method, encode(request.params).text), request.method, id, version_,
          std::move(request.headers)};
}

Result<Response> Channel::outcome_of(Pending& pending, const Result<void>& sent, std::int64_t id) {
  if (pending.response) return std::move(*pending.response);
  if (lost_) return failure(*lost_);
  if (!pending.done.requested()) {
    forgotten_ |= sent.error().code == ErrorCode::conflict;
    return failure(sent.error());
  }
  constexpr std::string_view cancelled = "notifications/cancelled";
  if (pending.caller != nullptr)
    post(rpc::notification(cancelled, fmt::format(R"({{"requestId":{}}})", id)), cancelled);
  if (!pending.timed_out) return failure(ErrorCode::cancelled, "Cancelled.");
  return no_answer_within(pending.time_limit);
}

Task<Result<void>> Channel::begin_session(std::stop_token stop) {
  constexpr std::string_view method = "notifications/initialized";
  Outgoing message{rpc::notification(method, "{}"), method, std::nullopt, version_};
  auto sent = co_await transport_->send(std::move(message), stop);
  if (sent) transport_->begin_session(version_);
  co_return sent;
}

Task<> Channel::close() {
  while (!pending_.empty()) co_await settled_.wait();
  closing_ = true;
  loop::Timer deadline;
  deadline.start(parting_time, [this] { parted_.request_stop(); });
  co_await posts_.join();
  co_await transport_->close();
}

void Channel::receive(const JsonDocument& message, std::optional<std::int64_t> request) {
  if (message.root().is(Json::Kind::object)) dispatch(message, message.root(), request);
  for (const auto each : message.root().items()) dispatch(message, each, request);
}

void Channel::lose(Error cause) {
  lost_ = std::move(cause);
  for (const auto& [id, pending] : pending_) pending->done.request();
}

void Channel::dispatch(const JsonDocument& document, Json message, std::optional<std::int64_t> request) {
  const auto method = message["method"].string();
  if (method.empty()) {
    // A server that refuses a request unread cannot give its id.
    const bool is_error = !message["error"].is_null();
    auto* pending = find(is_error && !message["id"].integer() ? request : message["id"].integer());
    if (pending == nullptr || (!is_error && !message["result"].exists())) return;
    pending->response = Response{document, message["result"], message["error"]};
    pending->done.request();
  } else if (!message["id"].is_null()) {
    serve(document, message, request);
  } else if (method == "notifications/tools/list_changed") {
    tools_changed_ = true;
  } else if (method == "notifications/cancelled") {
    const auto form = forms_.find(message["params"]["requestId"].dump());
    if (form != forms_.end() && form->second != nullptr) std::exchange(form->second, nullptr)->request();
  } else if (method == "notifications/progress") {
    const auto* pending = find(message["params"]["progressToken"].integer());
    if (pending != nullptr && pending->caller != nullptr)
      pending->caller->show_progress(progress_line(message["params"]));
  }
}

void Channel::serve(const JsonDocument& document, Json message, std::optional<std::int64_t> request) {
  const auto method = message["method"].string();
  Result<RawJson> outcome = failure(ErrorCode::method_not_found, "This client does not have that method.");
  if (method == "ping") outcome = RawJson{"{}"};
  if (method == "elicitation/create") {
    // Unless its stream shows which call it is about, the latest is the likeliest.
    for (const auto& [id, call] : std::views::reverse(pending_)) {
      if (id != request.value_or(id) || call->caller == nullptr || call->done.requested()) continue;
      if (call->forms.size() < max_forms_of_call) return call->forms.start(elicit(*call, document, message, request));
    }
    outcome = RawJson{R"({"action":"cancel"})"};
  }
  post(rpc::response(message["id"].dump(), outcome));
}

Task<> Channel::elicit(Pending& call, JsonDocument document, Json message, std::optional<std::int64_t> request) {
  call.clock.cancel();
  NestedStop stop(call.done.token());
  const auto place = forms_.emplace(message["id"].dump(), &stop);
  const auto answer = co_await fill_form(message["params"], *call.caller, stop.token());
  const bool is_withdrawn = place->second == nullptr;
  forms_.erase(place);
  if (call.forms.size() == 1) call.start_clock();
  if (is_withdrawn) co_return;
  // If the call was answered without it, then it was about another.
  call.response ? serve(document, message, request) : post(rpc::response(message["id"].dump(), answer));
}

Channel::Pending* Channel::find(std::optional<std::int64_t> id) const {
  const auto found = pending_.find(id.value_or(0));
  return found == pending_.end() || found->second->done.requested() ? nullptr : found->second;
}

void Channel::post(std::string text, std::string_view method) {
  if (closing_ || lost_ || posts_.size() >= max_posts) return;
  posts_.start(deliver({std::move(text), method, std::nullopt, version_}));
}

Task<> Channel::deliver(Outgoing message) { co_await transport_->send(std::move(message), parted_.get_token()); }

}  // namespace subagentd::mcp
