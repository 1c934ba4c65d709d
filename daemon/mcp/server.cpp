#include "mcp/server.hpp"

namespace subagentd::mcp {
namespace {

Task<> close(std::shared_ptr<Channel> channel) { co_await channel->close(); }

}  // namespace

Task<Result<std::shared_ptr<const Offer>>> Server::offer(std::stop_token stop) {
  if (!is_refreshing_ && is_refresh_due()) begin_refresh();
  while (is_refreshing_ && !is_overdue_ && !stop.stop_requested()) co_await changed_.wait(stop);
  if (!offer_ || (*offer_ && !is_doubted_)) co_return offer_;
  co_return failure(ErrorCode::overloaded, "It is still starting.");
}

Task<Result<Response>> Server::call(const ToolCall& call, std::stop_token stop) {
  for (bool may_repeat = true;; may_repeat = false) {
    if (!is_running()) begin_refresh();
    while (is_refreshing_ && !is_running() && !stop.stop_requested()) co_await changed_.wait(stop);
    if (stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled before it ran.");
    if (!is_running()) {
      co_return failure(ErrorCode::io_failed, "The MCP server \"{}\" is not running, so nothing was done. {}",
                        definition().name, offer_ ? "It ended as soon as it had started." : offer_.error().message);
    }

    const auto channel = connection_->channel;
    auto response = co_await call_tool(*channel, call, definition().times.call, stop);
    if (response) co_return response;
    const auto error = response.error();
    // It may have hung, or have refused because the tool is no longer as we know it.
    if (error.code == ErrorCode::limit_reached || error.code == ErrorCode::invalid_request) doubt_offer();
    if (error.code == ErrorCode::conflict && may_repeat) continue;
    const bool was_refused = error.code == ErrorCode::invalid_request || error.code == ErrorCode::conflict;
    const auto* outcome = was_refused ? "" : ", and whether it took effect is unknown";
    if (error.code == ErrorCode::cancelled) co_return failure(error.code, "Cancelled{}.", outcome);
    co_return failure(ErrorCode::io_failed, "The call to the MCP server \"{}\" failed{}. {}", definition().name,
                      outcome, launch_.without_secrets(error.message));
  }
}

bool Server::is_refresh_due() {
  return is_doubted_ || !is_running() || !offer_ || (*offer_)->expiry <= loop::Clock::now() ||
         connection_->channel->take_tools_changed();
}

void Server::begin_refresh() {
  if (end_.stop_requested()) offer_ = failure(ErrorCode::shutting_down, "The daemon is stopping.");
  if (end_.stop_requested() || std::exchange(is_refreshing_, true)) return;
  is_overdue_ = failed_slowly_;
  patience_.start(definition().times.wait, [this] {
    is_overdue_ = true;
    changed_.notify_all();
  });
  if (!offer_ && !failed_slowly_) offer_ = nullptr;
  tasks_.start(refresh());
}

Task<> Server::refresh() {
  NestedStop stop(end_.get_token());
  loop::Timer deadline;
  deadline.start(start_time_limit, [&] { stop.request(); });
  const auto began = loop::Clock::now();
  auto offer = co_await connect_and_list(stop.token());
  if (!offer && offer.error().code == ErrorCode::conflict) offer = co_await connect_and_list(stop.token());
  if (!offer && stop.requested()) offer = no_answer_within(start_time_limit);

  if (offer) {
    offer_ = std::make_shared<const Offer>(std::move(*offer));
  } else {
    offer_ = failure(ErrorCode::io_failed, "{}", launch_.without_secrets(offer.error().message));
    disconnect();
  }
  failed_slowly_ = !offer_ && loop::Clock::now() - began >= definition().times.wait;
  is_doubted_ = is_refreshing_ = false;
  patience_.cancel();
  changed_.notify_all();
}

Task<Result<Offer>> Server::connect_and_list(std::stop_token stop) {
  if (!is_running()) {
    disconnect();
    auto connection = co_await connect(launch_, http_, stop);
    if (!connection) co_return failure(connection.error());
    connection_ = std::move(*connection);
  }
  const bool over_http = launch_.url.has_value();
  auto offer = co_await read_offer(*connection_, definition().name, over_http, stop);
  // Many add tools once the handshake has told them who we are.
  if (offer && connection_->channel->take_tools_changed())
    offer = co_await read_offer(*connection_, definition().name, over_http, stop);
  co_return offer;
}

void Server::disconnect() {
  if (const auto old = std::exchange(connection_, std::nullopt)) tasks_.start(close(old->channel));
}

Task<> Server::live() {
  while (!end_.stop_requested()) co_await changed_.wait(end_.get_token());
  while (is_refreshing_) co_await changed_.wait();
  disconnect();
  co_await tasks_.join();
}

}  // namespace subagentd::mcp
