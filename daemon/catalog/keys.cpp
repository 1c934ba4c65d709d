#include "catalog/keys.hpp"

#include <map>

#include "config/typed_text.hpp"
#include "config/yaml.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

constexpr auto spellings = std::to_array<std::pair<Key, std::string_view>>({
    {Key::label,
     "color avatar icon emoji title display_name id category type tags version author license scope target "
     "metadata compatibility"},
    {Key::unsupported, "hooks memory temperature top_p variant options initial_prompt"},
    {Key::name, "name 名称"},
    {Key::description, "description 描述"},
    {Key::argument_hint, "argument_hint"},
    {Key::model, "model models 模型"},
    {Key::effort, "effort reasoning_effort"},
    {Key::handoffs, "handoffs"},
    {Key::background, "background is_background"},
    {Key::knowledge, "knowledge"},
    {Key::skills, "skills"},
    {Key::mcp, "mcp mcp_servers"},
    {Key::kind, "kind"},
    {Key::hidden, "hidden"},
    {Key::agent, "agent"},
    {Key::mode, "mode"},
    {Key::steps, "steps max_steps max_turns"},
    {Key::minutes, "timeout_mins"},
    {Key::tools, "tools 工具"},
    {Key::allowed_tools, "allowed_tools allow_tools tools_allowed available_tools enabled_tools include_tools"},
    {Key::denied_tools,
     "disallowed_tools denied_tools deny_tools disabled_tools excluded_tools exclude_tools "
     "blocked_tools forbidden_tools tools_denied"},
    {Key::mcp_tools, "mcp_tools"},
    {Key::permission, "permission"},
    {Key::permissions, "permissions 权限"},
    {Key::permission_mode, "permission_mode"},
    {Key::read_only, "readonly"},
    {Key::agents, "agents"},
    {Key::invocation, "invocation invocation_policy"},
    {Key::user_invocable, "user_invocable user_invokable"},
    {Key::disable_model_invocation, "disable_model_invocation"},
    {Key::infer, "infer"},
    {Key::disable, "disable disabled"},
    {Key::budget, "budget"},
    {Key::isolation, "isolation"},
});

struct Known {
  Key key;
  std::string_view spelling;
};

const auto& vocabulary() {
  static const auto by_folded_name = [] {
    std::map<std::string, Known> all;
    for (auto [key, words] : spellings) {
      while (!words.empty()) {
        const auto word = text::take_until(words, ' ');
        all.emplace(folded_name(word), Known{key, word});
      }
    }
    return all;
  }();
  return by_folded_name;
}

}  // namespace

Key key_named(std::string_view spelling) {
  const auto found = vocabulary().find(folded_name(spelling));
  return found == vocabulary().end() ? Key::unknown : found->second.key;
}

std::string_view restriction_resembling(std::string_view spelling) {
  const auto folded = folded_name(spelling);
  for (const auto& [word, known] : vocabulary()) {
    if (restricts(known.key) && known.key != Key::infer && typed_text::is_typo_of(folded, word)) return known.spelling;
  }
  return {};
}

}  // namespace subagentd::catalog
