#include "config/vendors.hpp"

#include <algorithm>

#include "platform/http.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::array all{
    Vendor{"anthropic",
           Api::anthropic,
           "https://api.anthropic.com/v1",
           "ANTHROPIC_BASE_URL",
           {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"},
           "claude-sonnet-5-5",
           "claude-"},
    Vendor{"openai",
           Api::openai_responses,
           "https://api.openai.com/v1",
           "OPENAI_BASE_URL",
           {"OPENAI_API_KEY"},
           "gpt-6.1-sol",
           "gpt-"},
    Vendor{"gemini",
           Api::openai_chat,
           "https://generativelanguage.googleapis.com/v1beta/openai",
           "",
           {"GEMINI_API_KEY"},
           "gemini-3.8-flash",
           "gemini-"},
    Vendor{"deepseek",
           Api::openai_chat,
           "https://api.deepseek.com",
           "",
           {"DEEPSEEK_API_KEY"},
           "deepseek-v4-pro",
           "deepseek-"},
    Vendor{"openrouter",
           Api::openai_chat,
           "https://openrouter.ai/api/v1",
           "",
           {"OPENROUTER_API_KEY"},
           "openrouter/auto",
           ""},
    Vendor{"huawei", Api::openai_chat, "https://api.modelarts-maas.com/v2", "", {"HUAWEI_MAAS_API_KEY"}, "", ""},
    Vendor{"ollama", Api::ollama, "http://127.0.0.1:11434", "OLLAMA_HOST", {}, "", ""},
    Vendor{own_vendor, Api::openai_chat, "", "", {}, "", ""},
};

void run_here(ProviderSettings& provider) {
  provider.runs_here = true;
  provider.base_url = "http://localhost/v1";  // On a socket of its own.
  provider.facts = provider.facts.or_else({.context_window = 32'768, .price = Price()});
  // Each request in flight takes the memory of a whole window.
  if (provider.max_concurrent == ProviderSettings().max_concurrent) provider.max_concurrent = 1;
}

/// OLLAMA_HOST is also what the server listens on, so it may lack a scheme, a host or a port.
std::string ollama_url(std::string_view host) {
  auto url = text::replace_all(host, "0.0.0.0", "127.0.0.1");
  if (url.find("://") != std::string::npos) return url;
  if (url.starts_with(':')) url.insert(0, "127.0.0.1");
  const bool has_port = url.find(':') != std::string::npos && !url.ends_with(']');
  return fmt::format("http://{}{}", url, has_port ? "" : ":11434");
}

const Vendor* find_vendor(auto&& matches) {
  const auto* found = std::ranges::find_if(all, matches);
  return found == all.end() ? nullptr : found;
}

}  // namespace

std::string_view Vendor::key_variable_in(const Environment& env) const {
  for (const auto variable : key_variables) {
    if (!variable.empty() && !text::trim(env[variable]).empty()) return variable;
  }
  return "";
}

Result<void> Vendor::locate(ProviderSettings& provider, const Environment& env) const {
  provider.vendor = name;
  if (name == own_vendor) {
    run_here(provider);
    return {};
  }
  if (provider.api_key_env.empty()) provider.api_key_env = key_variable_in(env);
  if (provider.api_key_env.empty()) provider.api_key_env = key_variables[0];
  std::string url(base_url_variable.empty() ? "" : text::trim(env[base_url_variable]));
  if (url.empty()) url = base_url;
  if (api == Api::ollama) url = ollama_url(url);
  // Of the servers that stand in for OpenAI's, all speak the older API and few the newer.
  if (provider.api == Api::openai_responses && vendor_at(url) != this) {
    provider.api = Api::openai_chat;
    provider.vendor.clear();
  }
  const auto normal = base_url_of(url, provider.api);
  if (!normal) return failure(ErrorCode::bad_settings, "{} {}", base_url_variable, normal.error().message);
  provider.base_url = *normal;
  return {};
}

std::span<const Vendor> vendors() { return all; }

const Vendor* vendor_named(std::string_view name) {
  return find_vendor([&](const Vendor& vendor) { return text::same_ignoring_case(vendor.name, name); });
}

const Vendor* vendor_at(std::string_view base_url) {
  const auto origin = text::lower(origin_of(std::string(base_url)).value_or("none")) + '/';
  return find_vendor([&](const Vendor& vendor) { return fmt::format("{}/", vendor.base_url).starts_with(origin); });
}

}  // namespace subagentd
