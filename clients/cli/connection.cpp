#include "cli/connection.hpp"

#include <unistd.h>

#include <charconv>
#include <filesystem>

#include "cli/terminal.hpp"
#include "protocol/messages/daemon_methods.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr int max_attempts = 4;

std::array<std::int64_t, 4> build_order(std::string_view version_text, std::int64_t built_ms) {
  std::array<std::int64_t, 4> order{0, 0, 0, built_ms};
  for (auto& number : std::span(order).first(3)) {
    const auto digits = text::take_until(version_text, '.');
    std::from_chars(digits.begin(), digits.end(), number);
  }
  return order;
}

/// Fails if the daemon has gone, or goes at our request.
Result<void> replace_if_older(Connection& connection, const Host& host) {
  const auto status = connection.call(GetStatus());
  if (!status) return failure(status.error());
  if (build_order(status->version, status->built_ms) >= build_order(version, host.built_ms())) return {};
  const auto stop = connection.call(StopDaemon{.only_if_idle = true});
  if (stop && !stop->stopping) return {};
  connection.wait_until_closed();
  return failure(ErrorCode::io_failed, "An older daemon keeps coming back. `subagentd stop` ends it.");
}

}  // namespace

Result<std::unique_ptr<Connection>> Connection::open(Host& host, const CommonOptions& options, Speaking speaking) {
  std::error_code ignored;
  const ConfigureConnection hello{host.variables(), std::filesystem::absolute(options.workspace, ignored),
                                  speaking == Speaking::acp ? Dialect::acp : Dialect::native};
  // The daemon that we reach may be just leaving.
  for (int attempt = 1;; ++attempt) {
    const auto descriptor = host.connect(options.target());
    if (!descriptor) return failure(descriptor.error());
    auto connection = std::make_unique<Connection>(*descriptor);
    const auto current = options.standalone ? Result<void>() : replace_if_older(*connection, host);
    const auto greeted = current.and_then([&] { return connection->call(hello); });
    if (greeted) return connection;
    if (options.standalone || attempt == max_attempts) return failure(greeted.error());
  }
}

Outcome succeed_with(std::string_view output) {
  return print(output).map([] { return ExitCode::success; });
}

Connection::~Connection() { close(descriptor_); }

Result<void> Connection::receive() {
  const auto bytes = read_some(descriptor_, buffer_);
  if (bytes.empty()) return failure(ErrorCode::io_failed, "The daemon has gone. What it had stored is kept.");
  frames_.feed(bytes);
  while (const auto frame = frames_.next()) {
    const auto message =
        frame->and_then([](std::string_view json) { return JsonDocument::parse(json, JsonDocument::Source::ours); });
    if (!message) return failure(message.error());
    take(*message);
  }
  return {};
}

void Connection::take(const JsonDocument& message) {
  const auto envelope = rpc::read_envelope(message.root());
  if (!envelope) return;
  // A message that the daemon could not read is refused with no id.
  if (!awaited_id_.empty() && (envelope->id == awaited_id_ || envelope->id == rpc::null_id)) {
    awaited_ = envelope->outcome.map([&](Json) { return message; });
  } else if (listener_) {
    listener_(*envelope);
  }
}

std::string Connection::send(std::string_view method, std::string_view params) {
  auto id = std::to_string(++last_id_);
  write_all(descriptor_, rpc::request(id, method, params) + '\n');  // If it fails, so does the next read.
  return id;
}

Result<JsonDocument> Connection::call(std::string_view method, std::string_view params) {
  awaited_id_ = send(method, params);
  awaited_.reset();
  while (!awaited_) {
    if (auto received = receive(); !received) awaited_ = failure(received.error());
  }
  awaited_id_.clear();
  return std::move(*awaited_);
}

void Connection::wait_until_closed() {
  while (receive()) continue;
}

}  // namespace subagentd::cli
