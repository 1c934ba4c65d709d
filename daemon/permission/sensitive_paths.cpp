#include "permission/sensitive_paths.hpp"

#include <algorithm>

#include "protocol/json/traits.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission {
namespace {

constexpr auto project_paths =
    names(".subagentd", ".claude", ".codeartsdoer", ".verdent", ".opencode", ".gemini", ".cursor", ".agents",
          ".github/agents", ".github/chatmodes", ".github/prompts", ".github/skills", ".git", ".vscode", ".idea",
          ".envrc", ".mcp.json", "opencode.json");
constexpr auto home_paths = names(".config/subagentd", ".config/opencode", ".local/share/subagentd", ".copilot",
                                  ".config/autostart", ".config/systemd", ".config/git", ".config/fish", ".ssh");
constexpr auto startup_files = names(".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".profile", ".zshrc",
                                     ".zshenv", ".zprofile", ".zlogin", ".gitconfig");

constexpr auto home_secrets =
    names(".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".oci", ".password-store", ".pki", ".netrc", ".npmrc",
          ".pypirc", ".pgpass", ".my.cnf", ".env", ".envrc", ".git-credentials", ".vault-token", ".config/gh",
          ".config/glab-cli", ".config/gcloud", ".config/git/credentials", ".config/github-copilot", ".config/op",
          ".config/rclone", ".config/sops", ".config/containers/auth.json", ".cargo/credentials",
          ".cargo/credentials.toml", ".gem/credentials", ".terraform.d/credentials.tfrc.json",
          ".cache/huggingface/token", ".local/share/keyrings", ".local/share/kwalletd", ".Xauthority",
          // Other agents' logins.
          ".claude.json", ".claude/.credentials.json", ".codex", ".gemini/oauth_creds.json", ".gemini/.env",
          ".local/share/opencode",
          // Browsers and mail.
          ".mozilla", ".thunderbird", ".config/google-chrome", ".config/chromium", ".config/BraveSoftware",
          ".config/microsoft-edge", "snap/firefox", "snap/chromium", ".var/app",
          // Where `export SOME_API_KEY=...` is written, and remembered.
          ".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".profile", ".zshrc", ".zshenv", ".zprofile",
          ".zlogin", ".config/fish", ".bash_history", ".zsh_history", ".local/share/fish");

constexpr auto secret_parts =
    names("/.ssh/", "/.gnupg/", "/.aws/", "/.kube/config/", "/.docker/config.json/", "/.config/gh/hosts.yml/",
          "/.netrc/", "/.npmrc/", "/.pypirc/", "/.pgpass/", "/.git-credentials/", "/.envrc/", "/.credentials.json/",
          "/id_rsa/", "/id_dsa/", "/id_ecdsa/", "/id_ed25519/");
constexpr auto secret_endings = names(".env/", ".pem/", ".key/", ".p12/", ".pfx/", ".jks/", ".keystore/");
constexpr auto template_endings = names(".example/", ".sample/", ".template/", ".dist/");
constexpr auto public_endings = names("/cacert.pem/", "/ca-bundle.pem/", "/roots.pem/");

constexpr auto variable_parts = names("_token_", "_secret_", "_password_", "_passwd_", "_passphrase_", "_credentials_",
                                      "_apikey_", "_api_key_", "_access_key_", "_private_key_", "_authtoken_");
constexpr auto variable_endings = names("_key_", "_pat_", "_auth_", "password_");

/// With a slash at each end, so that a part matches whole names only.
std::string enclosed(std::string_view path) { return '/' + text::lower(path) + '/'; }

bool has_any(const std::string& path, const auto& parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return path.find(part) != std::string::npos; });
}

bool ends_with_any(const std::string& path, const auto& endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

}  // namespace

bool is_protected(std::string_view path) {
  const auto whole = enclosed(path);
  const auto is_part = [&](std::string_view part) {
    for (auto at = whole.find(part); at != std::string::npos; at = whole.find(part, at + 1)) {
      if (whole[at - 1] == '/' && whole[at + part.size()] == '/') return true;
    }
    return false;
  };
  return std::ranges::any_of(project_paths, is_part) || std::ranges::any_of(home_paths, is_part) ||
         std::ranges::any_of(startup_files, is_part);
}

bool is_secret(std::string_view path) {
  const auto whole = enclosed(path);
  const bool env_variant = whole.find("/.env.", whole.rfind('/', whole.size() - 2)) != std::string::npos;
  const bool process_variables = whole.ends_with("/environ/") && whole.find("/proc/") != std::string::npos;
  return has_any(whole, secret_parts) || process_variables ||
         (ends_with_any(whole, secret_endings) && !ends_with_any(whole, public_endings)) ||
         (env_variant && !ends_with_any(whole, template_endings));
}

std::span<const std::string_view> protected_in_project() { return project_paths; }
std::span<const std::string_view> protected_in_home() { return home_paths; }
std::span<const std::string_view> secrets_in_home() { return home_secrets; }

bool is_secret_variable(std::string_view name) {
  const auto whole = '_' + text::lower(name) + '_';
  return !whole.starts_with("_git_config_") &&
         (has_any(whole, variable_parts) || ends_with_any(whole, variable_endings));
}

}  // namespace subagentd::permission
