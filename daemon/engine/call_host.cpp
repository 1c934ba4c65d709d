#include "engine/call_host.hpp"

#include "engine/asking.hpp"
#include "engine/authority.hpp"
#include "engine/delegation.hpp"
#include "engine/instructions.hpp"
#include "engine/recording.hpp"
#include "engine/roster.hpp"
#include "protocol/text.hpp"
#include "store/knowledge.hpp"
#include "workspace/change.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::int64_t max_passages = 8;

}  // namespace

Task<Result<tools::Outcome>> CallHost::delegate(const tools::Delegation& delegation) {
  return run_task(turn_, call_.tool_call_id, delegation);
}

std::string CallHost::find_agents(std::string_view query) const { return search_roster(turn_, query); }

Result<std::string> CallHost::load_skill(std::string_view name) const {
  const auto skill = turn_.scope->catalog->find_skill(name);
  if (skill && !(*skill)->model_invocable) return denied("only the user can call for that skill");
  return skill_text(*turn_.scope, name);
}

Task<Result<std::string>> CallHost::search_knowledge(std::string query) {
  const auto authority = Authority::of(turn_);
  const auto& workspace = turn_.scope->workspace;
  const auto may_read = [&](const std::string& path) {
    const std::string shown(workspace.show(path));
    const auto verdict = authority.judge_file("", permission::Effect::read, {path, shown, shown, true});
    // A rule that asks before every read is about the file tools. This one has a rule of its own.
    const bool asks_always = verdict.decision == permission::Decision::ask && !verdict.is_for_secret &&
                             verdict.rule != nullptr && verdict.rule->covers_whole_tool();
    return verdict.decision == permission::Decision::allow || asks_always;
  };
  const KnowledgeBase base{turn_.services.data.knowledge(), turn_.scope->standing_of(turn_.agent).knowledge, may_read};
  const auto search = [&] { return base.search(query, max_passages); };
  const auto passages = co_await loop::offload(search);
  if (!passages) co_return failure(passages.error());
  std::string found = passages->empty() ? "[Nothing matches. Try other words.]" : "";
  for (const auto& [path, line, passage] : *passages)
    found += fmt::format("[{}:{}]\n{}\n\n", workspace.show(path), line, text::trim(passage));
  co_return found;
}

Task<std::optional<std::string>> CallHost::ask(std::string question, std::vector<std::string> options,
                                               std::stop_token stop) {
  QuestionAsked asked{
      .tool_call_id = call_.tool_call_id, .question = std::move(question), .options = std::move(options)};
  auto answered = co_await ask_question(turn_, std::move(asked), stop);
  co_return std::move(answered.answer);
}

Task<Result<void>> CallHost::permit(tools::Destination destination) {
  const auto& address = destination.private_address;
  auto verdict = Authority::of(turn_).judge({.tool = call_.tool,
                                             .effect = permission::Effect::web,
                                             .subject = destination.host,
                                             .is_private_address = address.has_value()});
  if (address && verdict.decision == permission::Decision::ask)
    verdict.reason = fmt::format("{} is a private address", *address);
  ApprovalRequested request{
      .tool_call_id = call_.tool_call_id,
      .tool = call_.tool,
      .title = "Fetch " + destination.url,
      .subject = address ? fmt::format("{} at {}", destination.host, *address) : destination.host};
  co_return co_await obtain(turn_, verdict, std::move(request));
}

Task<Result<void>> CallHost::journal(const Place& place, const Change& change) {
  const auto kind = change.before.executable ? FileVersion::Kind::executable : FileVersion::Kind::file;
  Journal::Versions versions{.after = FileVersion{change.after, kind}};
  if (change.before.content) versions.before = FileVersion{*change.before.content, kind};
  const auto workspace = turn_.tree->workspace_of(&turn_.session);
  co_return co_await record_change(turn_, workspace, call_.tool_call_id, place, versions);
}

void CallHost::show_output(std::string_view text) { turn_.emit(ToolOutput{call_.tool_call_id, std::string(text)}); }

void CallHost::show_todo(std::vector<TodoItem> items) { turn_.emit(TodoUpdated{std::move(items)}); }

std::optional<std::string> CallHost::version_seen(const std::string& path) const {
  const auto seen = turn_.session.files_seen.find(path);
  return seen == turn_.session.files_seen.end() ? std::nullopt : std::optional(seen->second.version);
}

std::string CallHost::author_of(const std::string& path, std::string_view version) const {
  for (const auto& [id, session] : turn_.tree->sessions()) {
    const auto seen = session.files_seen.find(path);
    if (seen != session.files_seen.end() && seen->second.own_change && seen->second.version == version) {
      return fmt::format("the agent {} (\"{}\")", session.agent(), session.info.title.value_or(id));
    }
  }
  return "the user or a command";
}

}  // namespace subagentd
