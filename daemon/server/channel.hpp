#pragma once

#include "base/byte_queue.hpp"
#include "platform/socket.hpp"
#include "protocol/rpc/framing.hpp"

namespace subagentd {

/// Whole messages over one socket. Sending never waits: what the peer has not taken yet is the backlog, and it is for
/// the senders to keep that bounded.
class Channel {
 public:
  explicit Channel(Fd fd) : socket_(std::move(fd)) {}

  /// A message, valid until the next call, or a fault. Nothing once the input has ended, or when stopped.
  Task<rpc::FrameReader::Next> receive(std::stop_token stop);
  void set_framing(rpc::Framing framing) { frames_.set_framing(framing); }

  void send(std::string message);
  std::size_t backlog() const { return output_.size(); }
  /// Also returns when the channel is closed.
  Task<> until_backlog_is(std::size_t at_most, std::stop_token stop);

  /// Writes what is sent, many messages at a time, until the channel is closed. Run it once.
  Task<> pump();
  /// Closes the channel when the peer has gone altogether.
  Task<> close_on_hangup();

  void close();
  std::stop_token closed() const { return closed_.get_token(); }

 private:
  Socket socket_;
  rpc::FrameReader frames_;
  bool input_ended_ = false;
  ByteQueue output_;
  Signal has_output_;
  Signal drained_;
  std::stop_source closed_;
};

}  // namespace subagentd
