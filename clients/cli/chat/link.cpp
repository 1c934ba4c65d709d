#include "cli/chat/link.hpp"

#include <unistd.h>

#include "protocol/messages/session_methods.hpp"

namespace subagentd::cli::chat {

using namespace protocol;

Result<Connection*> Link::connect() {
  if (connection_) return connection_.get();
  auto opened = Connection::open(host_, options_);
  if (!opened) return failure(opened.error());
  connection_ = std::move(*opened);
  connection_->listen([this](const rpc::Envelope& message) { take(message); });
  if (followed_.empty()) return connection_.get();
  if (auto subscribed = subscribe(); !subscribed) {
    connection_.reset();
    return failure(subscribed.error());
  }
  return connection_.get();
}

void Link::connect_if_daemon_runs() {
  if (connection_ || options_.standalone) return;
  if (const auto probe = host_.connect(Target::running_daemon)) {
    close(*probe);
    std::ignore = connect();
  }
}

bool Link::receive() {
  if (connection_->receive()) return true;
  connection_.reset();
  awaited_.clear();
  return false;
}

Result<void> Link::follow(const std::string& session_id) {
  return connect().and_then([&](Connection* /*connection*/) {
    followed_ = session_id;
    auto subscribed = subscribe();
    if (!subscribed) followed_.clear();
    return subscribed;
  });
}

void Link::stop_following() {
  const Unsubscribe request{{std::exchange(followed_, {})}};
  if (connection_ && !request.session_id.empty()) std::ignore = connection_->call(request);
  last_seq_ = stored_seq_ = 0;
}

Result<void> Link::subscribe() {
  return connection_->call(Subscribe{followed_, last_seq_}).map([this](auto reply) { stored_seq_ = reply.last_seq; });
}

void Link::take(const rpc::Envelope& message) {
  if (message.method == Event::method) {
    last_seq_ = message.params["seq"].integer().value_or(last_seq_);
    if (const auto event = Event::from_json(message.params)) listeners_.on_event(*event);
  } else if (message.method == Lagged::method && !followed_.empty()) {
    stored_seq_ = INT64_MAX;
    send(Subscribe{followed_, last_seq_}, [this](const Result<Subscribe::Reply>& reply) {
      stored_seq_ = reply ? reply->last_seq : 0;
      if (!reply) listeners_.on_refusal(reply.error());
    });
  } else if (const auto waiter = awaited_.extract(message.id.value_or(""))) {
    waiter.mapped()(message.outcome);
  } else if (!message.method && !message.outcome) {
    listeners_.on_refusal(message.outcome.error());
  }
}

}  // namespace subagentd::cli::chat
