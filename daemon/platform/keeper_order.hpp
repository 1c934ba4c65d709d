#pragma once

#include "platform/placeholders.hpp"
#include "platform/spawn.hpp"

namespace subagentd {

/// What a sandboxed command needs done around it.
struct Preparation {
  /// The content of files that it finds open from descriptor 3 on. At most two.
  std::vector<std::string> attachments;
  Placeholders::Plan placeholders;
  bool shut_out_abstract_sockets = false;
};

/// What a keeper is told, and how that travels to it.
namespace keeper {

struct Order {
  Command command;
  Preparation preparation;
};

std::string encode(const Order& order);
Order decode(std::string_view bytes);

/// The descriptors that make up one message, in order.
enum Slot : std::uint8_t { line_slot, order_slot, input_slot, output_slot, errors_slot, first_attachment_slot };
inline constexpr std::size_t max_descriptors = first_attachment_slot + 2;

bool send_descriptors(const Fd& socket, std::span<const int> descriptors);
/// Blocks. Empty once the other end has closed.
std::vector<Fd> receive_descriptors(int socket);

}  // namespace keeper
}  // namespace subagentd
