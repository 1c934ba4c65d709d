#include "tools/sandbox/variables.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "permission/sensitive_paths.hpp"
#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "protocol/json/traits.hpp"
#include "protocol/text.hpp"

namespace subagentd::tools {
namespace {

constexpr std::size_t max_settings_bytes = 64 << 10;

/// They name sockets and folders that are out of reach.
constexpr auto dropped = names("SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "TMP", "TEMP",
                               "NPM_CONFIG_CACHE", "SUBAGENTD_SOCKET");

/// Each gets a folder named after it. Most other tools follow the first.
constexpr auto cache_variables =
    names("XDG_CACHE_HOME", "npm_config_cache", "PNPM_HOME", "YARN_CACHE_FOLDER", "YARN_GLOBAL_FOLDER",
          "BUN_INSTALL_CACHE_DIR", "PIP_CACHE_DIR", "UV_CACHE_DIR", "GOCACHE", "GOPATH", "CCACHE_DIR", "CCACHE_TEMPDIR",
          "GRADLE_USER_HOME", "DOTNET_CLI_HOME", "COMPOSER_CACHE_DIR");

class Variables {
 public:
  Variables(const Environment& env, const std::string& caches, bool has_network)
      : env_(env), caches_(caches), has_network_(has_network), variables_(env.variables()) {}

  Environment make() && {
    std::erase_if(variables_, [](const auto& each) {
      return permission::is_secret_variable(each.first) || is_among(dropped, each.first);
    });
    for (const auto name : cache_variables) variables_[std::string(name)] = files::join(caches_, text::lower(name));
    variables_["TMPDIR"] = "/tmp";
    variables_["SUBAGENTD_SANDBOX"] = "1";
    go();
    cargo();
    java();
    node();
    downloaded_programs();
    return Environment(std::move(variables_));
  }

 private:
  /// Go can fetch from the user's module cache as from a proxy.
  void go() {
    const auto config = files::join(place("XDG_CONFIG_HOME", ".config"), "go/env");
    const auto setting = [&](const std::string& name, const std::string& fallback) {
      return env_[name].empty() ? setting_in(config, name).value_or(fallback) : std::string(env_[name]);
    };
    const auto path = setting("GOPATH", in_home("go"));
    const auto downloads = setting("GOMODCACHE", path.substr(0, path.find(':')) + "/pkg/mod") + "/cache/download";
    variables_["GOMODCACHE"] = files::join(caches_, "gomodcache");
    if (!exists(downloads)) return;
    const auto proxies = setting("GOPROXY", "https://proxy.golang.org,direct");
    // With the network it would take the versions that happen to be cached for the latest.
    if (!has_network_) variables_["GOPROXY"] = fmt::format("file://{},{}", downloads, proxies);
  }

  void cargo() {
    const auto users = place("CARGO_HOME", ".cargo");
    const auto own = files::join(caches_, "cargo");
    if (!needs_own(users + "/registry", own + "/registry")) return;
    variables_["CARGO_HOME"] = own;
    if (!exists(users + "/config.toml")) return;
    // A command may have left a link in the folder's place.
    mkdir(own.c_str(), S_IRWXU);
    const Fd folder(open(own.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    std::ignore = symlinkat((users + "/config.toml").c_str(), folder.get(), "config.toml");
  }

  void java() {
    const auto gradle = files::join(place("GRADLE_USER_HOME", ".gradle"), "caches");
    if (exists(gradle)) variables_.try_emplace("GRADLE_RO_DEP_CACHE", gradle);
    const auto users = in_home(".m2/repository");
    const auto own = files::join(caches_, "maven");
    // Maven splits its options at spaces, whatever the quoting.
    if (!needs_own(users, own) || (users + own).find(' ') != std::string::npos) return;
    variables_["MAVEN_OPTS"] += fmt::format(" -Dmaven.repo.local={} -Dmaven.repo.local.tail={}", own, users);
  }

  /// ~/.npmrc is hidden for its tokens, but it also names the user's mirror.
  void node() {
    const auto registry = setting_in(in_home(".npmrc"), "registry");
    if (registry && registry->find('@') == std::string::npos && env_["NPM_CONFIG_REGISTRY"].empty()) {
      variables_.try_emplace("npm_config_registry", *registry);
    }
  }

  /// These are kept among the caches, but are needed in order to run at all.
  void downloaded_programs() {
    for (const auto& [variable, folder] :
         {std::pair("COREPACK_HOME", "node/corepack"), std::pair("PLAYWRIGHT_BROWSERS_PATH", "ms-playwright")}) {
      const auto users = files::join(place("XDG_CACHE_HOME", ".cache"), folder);
      if (!needs_own(users, files::join(variables_["XDG_CACHE_HOME"], folder))) variables_.try_emplace(variable, users);
    }
  }

  /// For a tool that has one store only. It builds from the user's, read-only, until it can download to its own.
  bool needs_own(const std::string& users, const std::string& own) const {
    return has_network_ || exists(own) || !exists(users);
  }

  static std::optional<std::string> setting_in(const std::string& file, std::string_view name) {
    const auto content = files::read(file, max_settings_bytes).value_or("");
    for (std::string_view rest = content; !rest.empty();) {
      auto line = text::take_until(rest, '\n');
      if (text::trim(text::take_until(line, '=')) == name) return std::string(text::trim(line));
    }
    return std::nullopt;
  }

  static bool exists(const std::string& path) { return files::status(path).kind != files::Kind::missing; }
  std::string in_home(std::string_view path) const { return files::join(locations::home(env_), path); }
  std::string place(std::string_view variable, std::string_view default_in_home) const {
    return env_[variable].starts_with('/') ? std::string(env_[variable]) : in_home(default_in_home);
  }

  const Environment& env_;
  const std::string& caches_;
  bool has_network_;
  protocol::Variables variables_;
};

}  // namespace

Environment sandbox_variables(const Environment& env, const std::string& caches, bool has_network) {
  return Variables(env, caches, has_network).make();
}

}  // namespace subagentd::tools
