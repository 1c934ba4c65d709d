#include "engine/intake.hpp"

#include <algorithm>

#include "catalog/prompt_file.hpp"
#include "catalog/tool_fields.hpp"
#include "engine/authority.hpp"
#include "engine/mentions.hpp"
#include "platform/locations.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::size_t max_mentioned_files = 50;
constexpr std::size_t max_attached_bytes = 64 << 10;
constexpr std::size_t max_all_attached_bytes = 256 << 10;
constexpr std::size_t max_quoted_reply_bytes = 8 << 10;
constexpr std::size_t max_listed_files = 100;

std::pair<std::string_view, std::string_view> split_command(std::string_view text) {
  text = text::trim(text);
  const auto name = text.substr(0, text.find_first_of(" \t\r\n"));
  return {name.starts_with('/') ? name.substr(1) : "", text::trim(text.substr(name.size()))};
}

/// Punctuation, or Chinese text, may follow a path with no space.
std::optional<Place> longest_existing(std::string_view path, const Authority& authority, std::string_view home) {
  for (; !path.empty(); path = text::head(path, path.size() - 1)) {
    auto place = authority.workspace().locate(path, home);
    const bool is_path = path.find_first_not_of("./") != std::string_view::npos;
    if (is_path && place && files::status(place->absolute).kind != files::Kind::missing) return std::move(*place);
    if (std::isalnum(static_cast<unsigned char>(path.back())) != 0) break;
  }
  return std::nullopt;
}

/// A file's text goes with it only if the agent could have read it without asking. Blocks.
void attach_files(Prompt& prompt, const Authority& authority, std::string_view home,
                  const std::vector<std::string>& unsaved) {
  auto attachments = prompt.attachments.value_or(std::vector<Attachment>());
  const auto written = mentions::files(prompt.text);
  for (const auto path : std::span(written).first(std::min(written.size(), max_mentioned_files))) {
    const auto place = longest_existing(path, authority, home);
    if (place && std::ranges::find(attachments, place->shown, &Attachment::path) == attachments.end())
      attachments.push_back({place->shown});
  }
  auto room = max_all_attached_bytes;
  for (auto& attachment : attachments) {
    const auto place = authority.workspace().locate(attachment.path, home);
    if (attachment.text || attachment.image || !place) continue;
    if (authority.judge_file("", permission::Effect::read, *place).decision != permission::Decision::allow) continue;
    auto content = files::read(place->absolute, std::min(room, max_attached_bytes));
    if (!content || content->find('\0') != std::string::npos) continue;
    room -= content->size();
    if (std::ranges::count(unsaved, place->absolute) > 0) *content += UnsavedFiles::caveat;
    attachment.text = std::move(*content);
  }
  if (!attachments.empty()) prompt.attachments = std::move(attachments);
}

/// After earlier turns, "this" usually means these.
std::string recent_context(const Session& session) {
  if (session.results.empty()) return "";
  std::set<std::string_view> changed;
  for (const auto& result : session.results) changed.insert(result.changed_files.begin(), result.changed_files.end());
  std::vector<std::string_view> listed(changed.begin(), changed.end());
  listed.resize(std::min(listed.size(), max_listed_files));
  return fmt::format("\n\n<earlier>\nFiles changed so far: {}\nThe last reply to the user:\n{}\n</earlier>",
                     listed.empty() ? "none" : text::join(listed),
                     text::head(session.results.back().text, max_quoted_reply_bytes));
}

Result<std::vector<Errand>> errands_in(const Prompt& prompt, const Turn& turn) {
  std::vector<Errand> errands;
  if (prompt.text.find('@') == std::string::npos && prompt.text.find("＠") == std::string::npos) return errands;
  std::vector<std::string_view> known{"Explorer"};
  for (const auto& agent : turn.scope->catalog->agents()) known.emplace_back(agent->name);
  for (auto& [name, text] : mentions::addressed(prompt.text, known)) {
    const auto agent = turn.scope->find_users_choice(known[name]);
    if (!agent) return failure(agent.error());
    if ((*agent)->mode == AgentMode::primary) {
      return failure(ErrorCode::denied,
                     "{} is a primary agent, and cannot be a subagent. Choose it as the session's agent.",
                     (*agent)->name);
    }
    // The user's own @ needs no leave. One in a prompt file is not theirs.
    const auto verdict = Authority::of(turn).judge({"task", permission::Effect::none, (*agent)->name});
    if (turn.scope->prompt_file != nullptr && verdict.decision != permission::Decision::allow) {
      return failure(ErrorCode::denied, "/{} calls {} directly, but {}.", turn.scope->prompt_file->name, (*agent)->name,
                     verdict.reason);
    }
    Prompt own{text.empty() ? "Do your usual job." : std::move(text), prompt.attachments};
    own.model_text = text_for_model(own) + recent_context(turn.session);
    errands.push_back({*agent, std::move(own)});
  }
  return errands;
}

}  // namespace

Result<const Agent*> choose_agent_for(const Prompt& prompt, const Session& session, Scope& scope) {
  const auto name = split_command(prompt.text).first;
  const auto* file = scope.prompt_file = name.empty() ? nullptr : scope.catalog->find_prompt(name).value_or(nullptr);
  auto agent = scope.find_agent(file != nullptr && file->agent ? *file->agent : session.info.agent);
  if (!agent || file == nullptr) return agent;

  const auto linked = scope.linked_prompt_tools.find(file);
  const auto wanted = linked == scope.linked_prompt_tools.end() ? file->tools : linked->second;
  // A list of tools takes the agent's place. Denials alone must not, or they would lift the agent's own.
  const bool is_list = wanted && !wanted->list.empty() && wanted->list.front().tool == "*" &&
                       wanted->list.front().access == ToolAccess::deny;
  auto tools = is_list ? *wanted : scope.tools_of(**agent);
  if (wanted && !is_list) catalog::narrow(tools, *wanted);
  // A project's file never lifts the limits that the user has put on an agent of their own.
  bool is_bounded = false;
  for (const auto* own : {scope.find_agent(session.info.agent).value_or(nullptr), *agent}) {
    const bool is_users = own != nullptr && (own->scope == AgentScope::user || scope.standing_of(*own).narrowed_tools);
    if (file->scope != AgentScope::project || !is_users || (own == *agent && !is_list)) continue;
    catalog::narrow(tools, scope.tools_of(*own));
    is_bounded = true;
  }
  if (wanted || is_bounded) scope.prompt_tools = std::move(tools);
  return agent;
}

Task<Result<std::vector<std::string>>> take_in(Prompt& prompt, Turn& turn) {
  const auto authority = Authority::of(turn);
  auto filled = prompt;
  if (const auto* file = turn.scope->prompt_file) {
    filled.text = expand(*file, split_command(prompt.text).second, authority.workspace().root(), prompt.attachments);
  }
  if (filled.attachments || filled.text.find('#') != std::string::npos) {
    const auto unsaved = turn.services.unsaved.within(authority.workspace().root());
    const auto attach = [&] {
      attach_files(filled, authority, locations::home(turn.scope->env), unsaved);
      return true;
    };
    co_await loop::offload(attach);
  }
  if (filled != prompt) prompt.model_text = text_for_model(filled);

  auto errands = errands_in(filled, turn);
  if (!errands) co_return failure(errands.error());
  turn.errands = std::move(*errands);

  std::vector<std::string> warnings;
  if (const auto text = text::trim(filled.text); turn.errands.empty() && text.starts_with('@')) {
    const auto unknown = turn.scope->find_agent(text.substr(1, text.find_first_of(" \t\r\n") - 1));
    if (!unknown)
      warnings.push_back(fmt::format("{} The prompt goes to {}.", unknown.error().message, turn.agent.name));
  }
  co_return warnings;
}

}  // namespace subagentd
