#include "platform/keeper_order.hpp"

#include <sys/socket.h>

#include <array>
#include <cstring>

#include "protocol/text.hpp"

namespace subagentd::keeper {
namespace {

/// An order is a list of records: a tag, bytes that need not be UTF-8, and a NUL.
enum class Tag : char {
  argument = 'a',
  folder = 'f',
  variable = 'v',
  placeholder = 'p',
  shelf = 'h',
  no_abstract_sockets = 's'
};

/// One byte, and room for descriptors to go with it.
struct Message {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(max_descriptors * sizeof(int))> control{};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

}  // namespace

std::string encode(const Order& order) {
  std::string bytes;
  const auto add = [&](Tag tag, std::string_view value) {
    bytes.append(1, static_cast<char>(tag)).append(text::take_until(value, '\0')).append(1, '\0');
  };
  for (const auto& argument : order.command.arguments) add(Tag::argument, argument);
  add(Tag::folder, order.command.folder);
  for (const auto& [name, value] : order.command.env.variables()) add(Tag::variable, fmt::format("{}={}", name, value));
  for (const auto& path : order.preparation.placeholders.paths) add(Tag::placeholder, path);
  add(Tag::shelf, order.preparation.placeholders.shelf);
  if (order.preparation.shut_out_abstract_sockets) add(Tag::no_abstract_sockets, "");
  return bytes;
}

Order decode(std::string_view bytes) {
  Order order;
  protocol::Variables variables;
  while (!bytes.empty()) {
    const auto tag = static_cast<Tag>(bytes.front());
    auto value = text::take_until(bytes, '\0').substr(1);
    switch (tag) {
      case Tag::argument: order.command.arguments.emplace_back(value); break;
      case Tag::folder: order.command.folder = value; break;
      case Tag::placeholder: order.preparation.placeholders.paths.emplace_back(value); break;
      case Tag::shelf: order.preparation.placeholders.shelf = value; break;
      case Tag::no_abstract_sockets: order.preparation.shut_out_abstract_sockets = true; break;
      case Tag::variable: {
        const auto name = text::take_until(value, '=');
        variables.emplace(name, value);
      }
    }
  }
  order.command.env = Environment(std::move(variables));
  return order;
}

bool send_descriptors(const Fd& socket, std::span<const int> descriptors) {
  Message message;
  message.header.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
  auto* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(descriptors.size_bytes());
  std::memcpy(CMSG_DATA(rights), descriptors.data(), descriptors.size_bytes());
  return sendmsg(socket.get(), &message.header, MSG_NOSIGNAL) == 1;
}

std::vector<Fd> receive_descriptors(int socket) {
  Message message;
  if (recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC) != 1) return {};
  const auto* rights = CMSG_FIRSTHDR(&message.header);
  if (rights == nullptr) return {};
  std::vector<int> numbers((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
  std::memcpy(numbers.data(), CMSG_DATA(rights), numbers.size() * sizeof(int));
  return {numbers.begin(), numbers.end()};
}

}  // namespace subagentd::keeper
