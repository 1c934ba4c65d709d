#include "server/peer.hpp"

#include <fmt/ranges.h>

#include "base/log.hpp"
#include "protocol/json/codec.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_batch = 1000;
constexpr std::size_t max_open_requests = 10'000;
/// A client that does not read its replies is not read from.
constexpr std::size_t max_backlog_to_read = 48 << 20;

Failure client_gone() { return failure(ErrorCode::io_failed, "The client can send no answer."); }

}  // namespace

Peer::Peer(Fd fd, Handler handler) : channel_(std::move(fd)), handler_(std::move(handler)) {}

Task<> Peer::serve() {
  TaskGroup plumbing;
  TaskGroup messages;
  plumbing.start(channel_.pump());
  for (;;) {
    co_await channel_.until_backlog_is(max_backlog_to_read, reading_.get_token());
    const auto frame = co_await channel_.receive(reading_.get_token());
    if (!frame) break;
    auto document = frame->and_then([](std::string_view text) { return JsonDocument::parse(text); });
    if (document) {
      messages.start(answer_all(std::move(*document)));
    } else {
      send_fault(document.error());
    }
  }
  stop_reading();
  for (const auto& [id, awaited] : awaited_) awaited->arrived.notify_all();
  plumbing.start(channel_.close_on_hangup());
  co_await messages.join();
  co_await channel_.until_backlog_is(0, channel_.closed());
  channel_.close();
  co_await plumbing.join();
}

void Peer::close() {
  stop_reading();
  channel_.close();
}

void Peer::abandon_requests() {
  for (const auto& [id, request] : open_requests_) request->stop.request();
}

void Peer::cancel_request(const std::string& id) {
  const auto [first, last] = open_requests_.equal_range(id);
  for (auto each = first; each != last; ++each) {
    each->second->cancelled = true;
    each->second->stop.request();
  }
}

Task<> Peer::answer_all(JsonDocument document) {
  const bool is_batch = document.root().is(Json::Kind::array);
  const auto messages = is_batch ? document.root().items() : std::vector<Json>(1, document.root());
  if (messages.empty()) co_return send_fault({ErrorCode::invalid_request, "The batch is empty."});
  if (messages.size() > max_batch) {
    co_return send_fault({ErrorCode::too_large, fmt::format("A batch holds at most {} requests.", max_batch)});
  }

  std::vector<Answer> answers(messages.size());
  TaskGroup group;
  for (std::size_t index = 0; index < messages.size(); ++index)
    group.start(answer(document, messages[index], answers[index]));
  co_await group.join();

  std::vector<std::string> replies;
  for (auto& each : answers) {
    if (each.reply) replies.push_back(std::move(*each.reply));
  }
  if (!replies.empty()) channel_.send(is_batch ? fmt::format("[{}]", fmt::join(replies, ",")) : std::move(replies[0]));
  for (auto& each : answers) {
    if (each.afterwards) group.start(std::move(*each.afterwards));
  }
  co_await group.join();
}

Task<> Peer::answer(const JsonDocument& document, Json message, Answer& answer) {
  const auto envelope = rpc::read_envelope(message);
  if (!envelope) {
    answer.reply = rpc::response(rpc::id_or_null(message), failure(envelope.error()));
    co_return;
  }
  if (!envelope->method) co_return take_response(document, *envelope);

  Request request{*envelope->method, envelope->params, NestedStop(channel_.closed())};
  const auto place = open_requests_.emplace(envelope->id.value_or(""), &request);
  const auto outcome = co_await call_handler(request);
  open_requests_.erase(place);
  if (envelope->id) answer.reply = rpc::response(*envelope->id, outcome);
  if (request.afterwards) answer.afterwards.emplace(std::move(*request.afterwards));
}

Task<Result<RawJson>> Peer::call_handler(Request& request) {
  if (open_requests_.size() > max_open_requests) {
    co_return failure(ErrorCode::overloaded, "This connection has {} requests open already.", max_open_requests);
  }
  try {
    co_return co_await handler_(request);
  } catch (const std::exception& bug) {
    log::error("A request threw: {}", bug.what());
    co_return failure(ErrorCode::internal, "Internal error: {}", bug.what());
  }
}

Task<Result<Peer::Response>> Peer::request(std::string_view method, RawJson params, std::stop_token stop) {
  const auto id = std::to_string(++last_id_);
  Awaited awaited;
  awaited_[id] = &awaited;
  channel_.send(rpc::request(id, method, params.text));
  while (!awaited.response && !stop.stop_requested() && !reading_.stop_requested()) co_await awaited.arrived.wait(stop);
  awaited_.erase(id);
  if (awaited.response) co_return std::move(*awaited.response);
  if (!stop.stop_requested()) co_return client_gone();
  notify("$/cancel_request", fmt::format(R"({{"requestId":{}}})", id));
  co_return failure(ErrorCode::cancelled, "Cancelled.");
}

void Peer::take_response(const JsonDocument& document, const rpc::Envelope& envelope) {
  const auto found = awaited_.find(envelope.id.value_or(""));
  if (found == awaited_.end() || found->second->response) return;
  found->second->response = envelope.outcome.map([&](Json result) { return Response{document, result}; });
  found->second->arrived.notify_all();
}

}  // namespace subagentd
