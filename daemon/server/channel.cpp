#include "server/channel.hpp"

namespace subagentd {
namespace {

constexpr std::size_t kept_capacity = 256 << 10;

}  // namespace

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

void Channel::send(std::string_view message) {
  if (closed_.stop_requested()) return;
  rpc::append_frame(output_, frames_.framing(), message);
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
    const auto taken = socket_.write(std::string_view(output_).substr(written_));
    if (!taken) break;
    written_ += *taken;
    if (written_ >= backlog()) output_.erase(0, std::exchange(written_, 0));
    if (output_.empty() && output_.capacity() > kept_capacity) output_.shrink_to_fit();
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
  output_.clear();
  written_ = 0;
  closed_.request_stop();
  drained_.notify_all();
}

}  // namespace subagentd
