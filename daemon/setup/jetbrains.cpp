#include "setup/jetbrains.hpp"

#include <nlohmann/json.hpp>

#include "base/loop.hpp"
#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "protocol/json/value.hpp"
#include "protocol/text.hpp"

namespace subagentd::setup {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;

Result<std::string> with_our_entry(const std::string& content, const std::string& program) {
  const bool is_new = text::trim(text::replace_all(content, text::byte_order_mark, "")).empty();
  // Ours first, for its limit on depth and its message.
  if (const auto parsed = JsonDocument::parse(content); !is_new && !parsed) return failure(parsed.error());
  auto root = is_new ? nlohmann::ordered_json::object() : nlohmann::ordered_json::parse(content);
  auto* entry = &root;
  for (const auto* key : {"agent_servers", "subagentd", "command"}) {
    if (!entry->is_object() && !entry->is_null())
      return failure(ErrorCode::bad_settings, "What should hold \"{}\" is not an object.", key);
    entry = &(*entry)[key];
  }
  *entry = program;
  root["agent_servers"]["subagentd"].emplace("args", nlohmann::ordered_json::array({"acp"}));
  const auto written = root.dump(2) + '\n';
  return content.find("\r\n") == std::string::npos ? written : text::replace_all(written, "\n", "\r\n");
}

/// Blocks.
Result<void> update(const std::string& path, const std::string& program) {
  const auto content = files::read(path, max_file_bytes);
  if (!content && content.error().code != ErrorCode::not_found) return failure(content.error());
  const auto updated = with_our_entry(content.value_or(""), program);
  if (updated) return files::replace(files::resolve(path).value_or(path), *updated).map([](const files::Stamp&) {});
  return failure(ErrorCode::bad_settings,
                 R"({} was left as it is. {} Mend it, or add this to its "agent_servers" yourself: )"
                 R"("subagentd": {{"command": "{}", "args": ["acp"]}})",
                 path, updated.error().message, program);
}

}  // namespace

Task<Result<protocol::RegisterWithJetBrains::Reply>> register_with_jetbrains(std::string program, Environment env) {
  if (!program.starts_with('/')) co_return failure(ErrorCode::invalid_params, "\"program\" must be absolute.");
  const auto path = files::join(locations::home(env), ".jetbrains/acp.json");
  const auto job = [&] { return update(path, program); };
  const auto updated = co_await loop::offload(job);
  co_return updated.map([&] { return protocol::RegisterWithJetBrains::Reply{path}; });
}

}  // namespace subagentd::setup
