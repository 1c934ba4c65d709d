#include "platform/address.hpp"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <span>
#include <thread>

#include "base/sync.hpp"
#include "platform/fd.hpp"

namespace subagentd {
namespace {

constexpr std::size_t lookups_at_once = 16;

using Bytes = std::span<const std::uint8_t>;

struct Block {
  std::array<std::uint8_t, 12> prefix;
  std::size_t bits;

  bool holds(Bytes address) const {
    for (std::size_t bit = 0; bit < bits; ++bit) {
      if (((address[bit / 8] ^ prefix.at(bit / 8)) & (0x80 >> (bit % 8))) != 0) return false;
    }
    return true;
  }
};

// What IANA's registries of special-purpose addresses do not call globally reachable, and multicast.
constexpr auto special_v4 = std::to_array<Block>({
    {{0}, 8},                  // This host.
    {{10}, 8},                 // Private.
    {{100, 64}, 10},           // Behind a carrier's NAT; some VPNs and clouds too.
    {{127}, 8},                // Loopback.
    {{168, 63, 129, 16}, 32},  // Not in the registry: on Azure, the machine's host.
    {{169, 254}, 16},          // Link-local, where clouds serve credentials.
    {{172, 16}, 12},           // Private.
    {{192, 0, 0}, 24},         // Protocol assignments.
    {{192, 0, 2}, 24},         // Documentation.
    {{192, 88, 99}, 24},       // 6to4 relays.
    {{192, 168}, 16},          // Private.
    {{198, 18}, 15},           // Benchmarks.
    {{198, 51, 100}, 24},      // Documentation.
    {{203, 0, 113}, 24},       // Documentation.
    {{224}, 3},                // Multicast, reserved and broadcast.
});
constexpr Block global_v6{{0x20}, 3};
constexpr auto special_within_global_v6 = std::to_array<Block>({
    {{0x20, 0x01}, 23},              // Protocol assignments, such as Teredo.
    {{0x20, 0x01, 0x0D, 0xB8}, 32},  // Documentation.
    {{0x20, 0x02}, 16},              // 6to4.
    {{0x3F, 0xFF}, 20},              // Documentation.
});
constexpr Block mapped_v4{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF}, 96};
constexpr Block nat64{{0, 0x64, 0xFF, 0x9B}, 96};

bool is_in_none(const auto& blocks, Bytes address) {
  return std::ranges::none_of(blocks, [&](const Block& block) { return block.holds(address); });
}

std::string text_of(int family, Bytes address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(family, address.data(), text.data(), text.size());
  return text.data();
}

Address from_v4(Bytes address) { return {text_of(AF_INET, address), is_in_none(special_v4, address)}; }

Address from_v6(Bytes address) {
  if (mapped_v4.holds(address)) return from_v4(address.last(4));
  const bool is_public = nat64.holds(address)
                             ? is_in_none(special_v4, address.last(4))
                             : global_v6.holds(address) && is_in_none(special_within_global_v6, address);
  return {fmt::format("[{}]", text_of(AF_INET6, address)), is_public};
}

Address address_of(const addrinfo& entry) {
  std::array<std::uint8_t, sizeof(sockaddr_in6)> socket{};
  std::memcpy(socket.data(), entry.ai_addr, std::min<std::size_t>(entry.ai_addrlen, socket.size()));
  if (entry.ai_family == AF_INET)
    return from_v4(Bytes(socket).subspan(offsetof(sockaddr_in, sin_addr), sizeof(in_addr)));
  return from_v6(Bytes(socket).subspan(offsetof(sockaddr_in6, sin6_addr), sizeof(in6_addr)));
}

Result<std::vector<Address>> ask_resolver(const std::string& host, int flags) {
  const addrinfo hints{.ai_flags = flags, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int code = getaddrinfo(host.c_str(), nullptr, &hints, &found);
  if (code != 0) return failure(ErrorCode::not_found, "{}", gai_strerror(code));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  std::vector<Address> addresses;
  for (const auto* entry = found; entry != nullptr; entry = entry->ai_next) {
    auto address = address_of(*entry);
    if (std::ranges::find(addresses, address) == addresses.end()) addresses.push_back(std::move(address));
  }
  return addresses;
}

/// getaddrinfo cannot be interrupted, and may take half a minute. So it gets a thread that can be abandoned, which
/// shares only this with the loop.
struct Lookup {
  Fd done{eventfd(0, EFD_CLOEXEC)};
  std::mutex mutex;
  Result<std::vector<Address>> addresses;
};

}  // namespace

std::optional<Address> Address::parse(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const auto addresses = ask_resolver(std::string(host), AI_NUMERICHOST);
  return addresses ? std::optional(addresses->front()) : std::nullopt;
}

Task<Result<std::vector<Address>>> look_up(std::string host, std::stop_token stop) {
  if (auto address = Address::parse(host)) co_return std::vector<Address>(1, *address);
  static Gate gate(lookups_at_once);
  const auto permit = co_await gate.enter(stop);
  if (!permit) co_return failure(ErrorCode::cancelled, "Cancelled.");
  const auto lookup = std::make_shared<Lookup>();
  if (!lookup->done) co_return system_failure("look up", host);
  std::thread([lookup, host] {
    auto addresses = ask_resolver(host, 0);
    const std::scoped_lock lock(lookup->mutex);
    lookup->addresses = std::move(addresses);
    eventfd_write(lookup->done.get(), 1);
  }).detach();

  Signal ended;
  loop::Watch watch(lookup->done.get());
  watch.when(loop::Ready::readable, [&] { ended.notify_all(); });
  co_await ended.wait(stop);
  if (stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled.");
  const std::scoped_lock lock(lookup->mutex);
  co_return std::move(lookup->addresses);
}

}  // namespace subagentd
