#include <poll.h>

#include "cli/connection.hpp"
#include "cli/terminal.hpp"

namespace subagentd::cli {

Outcome call_method(Host& host, const CommonOptions& common, const std::string& method, std::string params) {
  const auto text = params == "-" ? read_standard_input() : std::move(params);
  const auto document = text.and_then([](const std::string& json) { return JsonDocument::parse(json); });
  if (!document) {
    complain(document.error().message);
    return ExitCode::bad_usage;
  }

  const int signals = host.stop_signals();
  const auto opened = Connection::open(host, common);
  if (!opened) return failure(opened.error());
  auto& connection = **opened;
  std::optional<Result<std::string>> reply;
  connection.listen([&](const rpc::Envelope& message) {
    if (!message.method) reply = message.outcome.map([](Json result) { return result.dump() + '\n'; });
  });
  const auto id = connection.send(method, document->root().dump());
  while (!reply) {
    std::array<pollfd, 2> inputs{{{connection.descriptor(), POLLIN}, {signals, POLLIN}}};
    poll(inputs.data(), inputs.size(), -1);
    if (inputs[1].revents != 0) {
      connection.send("$/cancelRequest", fmt::format(R"({{"id":{}}})", id));
      return failure(ErrorCode::cancelled, "Cancelled.");
    }
    if (auto received = connection.receive(); !received) return failure(received.error());
  }
  if (!*reply)
    return failure(reply->error().code, "{} (error {})", reply->error().message, static_cast<int>(reply->error().code));
  return succeed_with(**reply);
}

}  // namespace subagentd::cli
