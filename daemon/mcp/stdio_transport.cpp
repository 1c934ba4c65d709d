// A server that is a process of ours, with a message on each line of its input and output.

#include "base/byte_queue.hpp"
#include "mcp/transport.hpp"
#include "platform/process.hpp"
#include "platform/socket.hpp"
#include "protocol/rpc/framing.hpp"
#include "protocol/text.hpp"

namespace subagentd::mcp {
namespace {

constexpr std::size_t max_unsent_bytes = 64 << 20;
constexpr std::size_t kept_log_bytes = 600;

/// Servers print banners and logs among their messages.
bool is_message(std::string_view line) {
  return (line.starts_with('{') || line.starts_with("[{")) && line.find(R"("jsonrpc")") != std::string_view::npos;
}

class StdioTransport final : public Transport {
 public:
  StdioTransport(std::unique_ptr<Process> process, Fd input, Fd errors, Receiver& receiver)
      : process_(std::move(process)), input_(std::move(input)), errors_(std::move(errors)), receiver_(receiver) {
    logging_.start(read_log());
    tasks_.start(write_input());
    tasks_.start(read_until_exit());
  }

  /// Queued whole: a message that was given up half-way would spoil the next.
  Task<Result<void>> send(Outgoing message, std::stop_token /*stop*/) override {
    if (unsent_.size() > max_unsent_bytes) co_return failure(ErrorCode::overloaded, "It has stopped reading.");
    unsent_.push(std::move(message.text));
    unsent_.push(rpc::frame_end(rpc::Framing::lines));
    changed_.notify_all();
    co_return Result<void>();
  }

  Task<> close() override {
    closing_ = true;
    changed_.notify_all();
    loop::Timer deadline;
    deadline.start(parting_time, [this] { ended_.request_stop(); });
    co_await tasks_.join();
  }

 private:
  Task<> write_input() {
    const auto stop = ended_.get_token();
    while (!stop.stop_requested() && !(closing_ && unsent_.empty())) {
      if (unsent_.empty()) {
        co_await changed_.wait(stop);
        continue;
      }
      const auto written = input_->write(unsent_.front());
      if (!written) break;
      unsent_.drop(*written);
      if (!unsent_.empty()) co_await input_->writable(stop);
    }
    input_.reset();  // The end of its input is what asks a server to leave.
  }

  Task<> read_log() {
    for (;;) {
      const auto bytes = co_await errors_.read(log_ended_.get_token());
      if (bytes.empty()) break;
      log(bytes);
    }
  }

  void log(std::string_view bytes) { log_ = std::string(text::tail(log_.append(bytes), kept_log_bytes)); }

  Task<> read_until_exit() {
    const auto read = co_await read_messages();
    ended_.request_stop();
    const auto exit = co_await process_->finish();
    // Its last words say why. Only a process that we may not kill can still hold the other end.
    loop::Timer deadline;
    deadline.start(parting_time, [this] { log_ended_.request_stop(); });
    co_await logging_.join();
    receiver_.lose(read ? describe(exit) : read.error());
  }

  Task<Result<void>> read_messages() {
    rpc::FrameReader lines(max_message_bytes);
    lines.set_framing(rpc::Framing::lines);
    for (;;) {
      const auto bytes = co_await process_->read(ended_.get_token());
      if (bytes.empty()) co_return Result<void>();
      lines.feed(bytes);
      while (const auto line = lines.next()) {
        if (!*line) co_return failure(oversized());
        co_await loop::yield();  // One read can hold thousands of lines.
        if (!is_message(**line)) {
          log(fmt::format("{}\n", **line));
          continue;
        }
        const auto message = co_await parse(**line);
        if (!message) co_return failure(message.error());
        receiver_.receive(*message, std::nullopt);
      }
    }
  }

  Error describe(const Process::Exit& exit) const {
    const auto how = exit.code ? fmt::format("It exited with code {}", *exit.code)
                               : fmt::format("It was ended by signal {}", exit.signal);
    const auto said = text::trim(log_);
    return {ErrorCode::io_failed, said.empty() ? how + '.' : fmt::format("{}, and last said: {}", how, said)};
  }

  std::unique_ptr<Process> process_;
  std::optional<Socket> input_;
  Socket errors_;
  Receiver& receiver_;
  ByteQueue unsent_;
  std::string log_;
  bool closing_ = false;
  Signal changed_;
  std::stop_source ended_;
  std::stop_source log_ended_;
  TaskGroup tasks_;
  TaskGroup logging_;
};

}  // namespace

Result<std::unique_ptr<Transport>> start_process(const Launch& launch, Transport::Receiver& receiver) {
  auto input = connected_pair();
  if (!input) return failure(input.error());
  auto errors = connected_pair();
  if (!errors) return failure(errors.error());
  auto process = Process::start(launch.command, errors->second, input->second);
  if (!process) return failure(process.error());
  return std::make_unique<StdioTransport>(std::move(*process), std::move(input->first), std::move(errors->first),
                                          receiver);
}

}  // namespace subagentd::mcp
