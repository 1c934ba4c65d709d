#include "permission/sensitive_paths.hpp"

#include <algorithm>

#include "protocol/json/traits.hpp"
#include "protocol/text.hpp"

namespace subagentd::permission {
namespace {

constexpr auto protected_parts =
    names("/.subagentd/", "/.claude/", "/.codeartsdoer/", "/.verdent/", "/.opencode/", "/.gemini/", "/.cursor/",
          "/.agents/", "/.github/agents/", "/.github/chatmodes/", "/.github/prompts/", "/.github/skills/",
          "/.config/subagentd/", "/.config/opencode/", "/.local/share/subagentd/", "/.git/", "/.vscode/", "/.idea/",
          "/.envrc/", "/.mcp.json/", "/opencode.json/");

constexpr auto secret_parts =
    names("/.ssh/", "/.gnupg/", "/.aws/", "/.kube/config/", "/.docker/config.json/", "/.config/gh/hosts.yml/",
          "/.netrc/", "/.npmrc/", "/.pypirc/", "/.pgpass/", "/.git-credentials/", "/.envrc/", "/.credentials.json/",
          "/id_rsa/", "/id_dsa/", "/id_ecdsa/", "/id_ed25519/", "/environ/");
constexpr auto secret_endings = names(".env/", ".pem/", ".key/", ".p12/", ".pfx/", ".jks/", ".keystore/");
constexpr auto template_endings = names(".example/", ".sample/", ".template/", ".dist/");

/// With a slash at each end, so that a part matches whole names only.
std::string enclosed(std::string_view path) { return '/' + text::lower(path) + '/'; }

bool has_any(const std::string& path, const auto& parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return path.find(part) != std::string::npos; });
}

bool ends_with_any(const std::string& path, const auto& endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

}  // namespace

bool is_protected(std::string_view path) { return has_any(enclosed(path), protected_parts); }

bool is_secret(std::string_view path) {
  const auto whole = enclosed(path);
  const bool env_variant = whole.find("/.env.", whole.rfind('/', whole.size() - 2)) != std::string::npos;
  return has_any(whole, secret_parts) || ends_with_any(whole, secret_endings) ||
         (env_variant && !ends_with_any(whole, template_endings));
}

}  // namespace subagentd::permission
