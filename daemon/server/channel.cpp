#include "server/channel.hpp"

namespace subagentd {

Task<rpc::FrameReader::Next> Channel::receive(std::stop_token stop) {
  while (!stop.stop_requested()) {
    if (auto next = frames_.next(); next || input_ended_) co_return next;
    const auto bytes = co_await socket_.read(stop);
    frames_.feed(bytes);
    input_ended_ = bytes.empty();
    if (input_ended_) frames_.finish();
  }
  co_return std::nullopt;
}

void Channel::send(std::string message) {
  if (closed_.stop_requested()) return;
  output_.push(rpc::frame_start(frames_.framing(), message.size()));
  output_.push(std::move(message));
  output_.push(rpc::frame_end(frames_.framing()));
  has_output_.notify_all();
}

Task<> Channel::until_backlog_is(std::size_t at_most, std::stop_token stop) {
  while (backlog() > at_most && !stop.stop_requested()) co_await drained_.wait(stop);
}

Task<> Channel::pump() {
  while (!closed_.stop_requested()) {
    if (backlog() == 0) {
      co_await has_output_.wait(closed());
      continue;
    }
    const auto taken = socket_.write(output_.front());
    if (!taken) break;
    output_.drop(*taken);
    drained_.notify_all();
    if (backlog() > 0) co_await socket_.writable(closed());
  }
  close();
}

Task<> Channel::close_on_hangup() {
  co_await socket_.hung_up(closed());
  close();
}

void Channel::close() {
  output_ = {};
  closed_.request_stop();
  drained_.notify_all();
}

}  // namespace subagentd
