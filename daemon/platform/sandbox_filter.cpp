#include "platform/sandbox_filter.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <vector>

#include "platform/fd.hpp"

namespace subagentd::sandbox {
namespace {

// From <linux/landlock.h> of Linux 6.12, which is newer than the headers that we build with.
struct LandlockRuleset {
  std::uint64_t handled_access_fs = 0;
  std::uint64_t handled_access_net = 0;
  std::uint64_t scoped = 0;
};
constexpr std::uint64_t landlock_scope_abstract_sockets = 1;
constexpr unsigned landlock_ask_version = 1;
constexpr long landlock_version_with_scopes = 6;

#if defined(__x86_64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#elif defined(__riscv) && __riscv_xlen == 64
constexpr std::uint32_t architecture = AUDIT_ARCH_RISCV64;
#else
#error "Name this architecture here, after checking that it is little-endian and has no socketcall."
#endif

constexpr std::uint32_t first_x32_call = 0x40000000;
constexpr std::uint32_t socket_type_mask = 0xF;

class Filter {
 public:
  Filter() {
    load(offsetof(seccomp_data, arch));
    add(BPF_JMP | BPF_JEQ | BPF_K, architecture, 1, 0);
    fail(ENOSYS);
    load(offsetof(seccomp_data, nr));
    add(BPF_JMP | BPF_JGE | BPF_K, first_x32_call, 0, 1);
    fail(ENOSYS);
  }

  void refuse(std::uint32_t call) {
    load(offsetof(seccomp_data, nr));
    add(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1);
    fail(ENOSYS);
  }

  void refuse_if(std::uint32_t call, std::size_t argument, std::uint32_t value, std::uint32_t mask = UINT32_MAX) {
    load(offsetof(seccomp_data, nr));
    add(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4);
    load(offsetof(seccomp_data, args) + (argument * sizeof(std::uint64_t)));
    add(BPF_ALU | BPF_AND | BPF_K, mask);
    add(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1);
    fail(EPERM);
  }

  std::string allow_the_rest() {
    add(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    return {reinterpret_cast<const char*>(program_.data()), program_.size() * sizeof(sock_filter)};
  }

 private:
  void add(std::uint16_t code, std::uint32_t value, std::uint8_t skip_if_so = 0, std::uint8_t skip_if_not = 0) {
    program_.push_back({code, skip_if_so, skip_if_not, value});
  }
  void load(std::size_t offset) { add(BPF_LD | BPF_W | BPF_ABS, static_cast<std::uint32_t>(offset)); }
  void fail(std::uint32_t error) { add(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error); }

  std::vector<sock_filter> program_;
};

}  // namespace

bool can_shut_out_abstract_sockets() {
  return syscall(SYS_landlock_create_ruleset, nullptr, 0, landlock_ask_version) >= landlock_version_with_scopes;
}

Result<void> shut_out_abstract_sockets() {
  const LandlockRuleset rules{.scoped = landlock_scope_abstract_sockets};
  const Fd ruleset(static_cast<int>(syscall(SYS_landlock_create_ruleset, &rules, sizeof rules, 0)));
  if (!ruleset || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      syscall(SYS_landlock_restrict_self, ruleset.get(), 0) != 0) {
    return system_failure("shut out", "the machine's sockets");
  }
  return {};
}

std::string system_call_filter(UnixSockets unix_sockets) {
  Filter filter;
  for (const std::uint32_t call : {SYS_keyctl, SYS_add_key, SYS_request_key, SYS_io_uring_setup}) filter.refuse(call);
  filter.refuse_if(SYS_socket, 0, AF_VSOCK);
  if (unix_sockets == UnixSockets::refused) {
    filter.refuse_if(SYS_socket, 0, AF_UNIX);
    // One of a pair of these can still send to any address.
    for (const auto type : {SOCK_DGRAM, SOCK_RAW}) filter.refuse_if(SYS_socketpair, 1, type, socket_type_mask);
  }
  return filter.allow_the_rest();
}

}  // namespace subagentd::sandbox
