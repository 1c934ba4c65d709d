#include "platform/sandbox.hpp"

#include <set>

#include "platform/files.hpp"
#include "platform/process.hpp"
#include "platform/sandbox_filter.hpp"
#include "protocol/text.hpp"

namespace subagentd::sandbox {
namespace {

constexpr std::size_t max_socket_table_bytes = 64 << 20;
constexpr std::chrono::seconds probe_time_limit{20};
constexpr std::array device_links{std::pair("urandom", "/dev/random"), std::pair("/proc/self/fd", "/dev/fd"),
                                  std::pair("fd/0", "/dev/stdin"), std::pair("fd/1", "/dev/stdout"),
                                  std::pair("fd/2", "/dev/stderr")};

/// The paths that sockets are bound to now. A read-only mount does not stop a connection.
std::set<std::string> bound_sockets() {
  std::set<std::string> paths;
  const auto table = files::read("/proc/net/unix", max_socket_table_bytes).value_or("");
  for (std::string_view rest = table; !rest.empty();) {
    const auto line = text::take_until(rest, '\n');
    const auto start = line.find(" /");
    if (start != std::string_view::npos) paths.emplace(line.substr(start + 1));
  }
  return paths;
}

bool is_set(const std::string& setting, std::string_view value) {
  return text::trim(files::read("/proc/sys/" + setting, 4096).value_or("")) == value;
}

std::string_view cure() {
  if (is_set("kernel/apparmor_restrict_unprivileged_userns", "1")) {
    return "AppArmor keeps bubblewrap from making namespaces. As root, write `abi <abi/4.0>, profile bwrap "
           "/usr/bin/bwrap flags=(unconfined) { userns, }` to /etc/apparmor.d/bwrap, and run `apparmor_parser -r "
           "/etc/apparmor.d/bwrap`";
  }
  if (access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0) {
    return "This container forbids namespaces. Start it with `--security-opt seccomp=unconfined --security-opt "
           "apparmor=unconfined --security-opt systempaths=unconfined` (Podman: `unmask=ALL` for the last)";
  }
  if (is_set("kernel/unprivileged_userns_clone", "0")) {
    return "As root, run `sysctl kernel.unprivileged_userns_clone=1`";
  }
  if (is_set("user/max_user_namespaces", "0")) return "As root, run `sysctl user.max_user_namespaces=15000`";
  return "Allow this user to make user namespaces, so that `bwrap --unshare-all --ro-bind / / --proc /proc true` works";
}

}  // namespace

View view_of_machine(const Environment& env) {
  View view;
  const std::string runtime_folder(env["XDG_RUNTIME_DIR"]);
  for (const auto* folder : {"/tmp", "/var/tmp", "/run", runtime_folder.c_str()}) {
    if (*folder == '/') view.replace(files::resolve(folder).value_or(folder));
  }
  for (const auto& spelling : bound_sockets()) {
    const auto path = files::resolve(spelling);
    if (path && !path->starts_with("/dev/") && files::status(*path).kind == files::Kind::special) view.hide(*path);
  }
  // Some systems keep these under /run.
  for (const auto* path : {"/etc/resolv.conf", "/run/current-system"}) view.show(path);
  // Root owns these, and so needs no privilege to read them. Nor do the members of some groups.
  for (const auto* path : {"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssl/private"}) {
    if (access(path, R_OK) == 0 || access(path, X_OK) == 0) view.hide(files::resolve(path).value_or(path));
  }
  if (geteuid() == 0) view.hide(files::resolve("/etc/ssh").value_or("/etc/ssh"));
  return view;
}

keeper::Order confine(const Command& command, View::Mounts mounts, Network network, Fittings fittings) {
  const bool shared = network == Network::shared;
  const bool by_landlock = shared && can_shut_out_abstract_sockets();

  // These go in a file, since any user can read a command line.
  std::string options;
  const auto add = [&](std::initializer_list<std::string_view> words) {
    for (auto word : words) options.append(text::take_until(word, '\0')).append(1, '\0');
  };
  add({"--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--seccomp", "4", "--ro-bind", "/", "/"});
  if (shared) add({"--share-net"});
  // Before the rest, for a workspace in /dev/shm.
  add({fittings == Fittings::usual ? "--dev" : "--tmpfs", "/dev", "--proc", "/proc"});
  if (fittings == Fittings::bare) {
    add({"--as-pid-1"});
    for (const auto* path : {"/dev/null", "/dev/zero", "/dev/urandom"}) add({"--dev-bind", path, path});
    for (const auto& [target, path] : device_links) add({"--symlink", target, path});
  }
  for (const auto& argument : mounts.arguments) add({argument});
  add({"--chdir", command.folder});
  for (const auto& [name, value] : command.env.variables()) {
    if (!name.empty() && name.find('=') == std::string::npos) add({"--setenv", name, value});
  }

  // bubblewrap itself runs unconfined, so neither PATH nor LD_LIBRARY_PATH may lead it to what a command has written.
  const protocol::Variables system_only{{"PATH", "/usr/bin:/run/current-system/sw/bin"}};
  Command bwrap{{"bwrap", "--args", "3", "--"}, command.folder, Environment(system_only)};
  bwrap.arguments.insert(bwrap.arguments.end(), command.arguments.begin(), command.arguments.end());
  auto filter = system_call_filter(shared && !by_landlock ? UnixSockets::refused : UnixSockets::allowed);
  return {std::move(bwrap), {{std::move(options), std::move(filter)}, {std::move(mounts.placeholders)}, by_landlock}};
}

Task<Result<void>> probe() {
  const auto order = confine({{"/bin/sh", "-c", ":"}, "/", {}}, {}, Network::none, Fittings::usual);
  const auto process = Process::start(order.command, Process::Errors::apart, Fd(), order.preparation);
  if (!process && process.error().code == ErrorCode::not_found) {
    co_return failure(ErrorCode::not_found,
                      "Commands cannot be sandboxed: bubblewrap is not installed. Install that package (`apt install "
                      "bubblewrap`), then run `subagentd stop`.");
  }
  if (!process) co_return failure(process.error());
  std::stop_source too_slow;
  loop::Timer timer;
  timer.start(probe_time_limit, [&] { too_slow.request_stop(); });
  co_await (*process)->read(too_slow.get_token());
  const auto exit = co_await (*process)->finish();
  if (exit.code == 0) co_return Result<void>();
  co_return failure(ErrorCode::denied, "Commands cannot be sandboxed ({}). {}, then run `subagentd stop`.",
                    text::summary(text::trim(exit.errors), 200), cure());
}

}  // namespace subagentd::sandbox
