#include "cli/chat/chat.hpp"

#include "cli/session_choice.hpp"
#include "protocol/messages/session_methods.hpp"
#include "protocol/messages/workspace_methods.hpp"

namespace subagentd::cli::chat {

using namespace protocol;

Chat::Chat(Host& host, const CommonOptions& common, RunOptions first_choices)
    : link(host, common,
           {[this](const Event& event) { take(event); }, [this](const Error& error) { report(failure(error)); }}),
      choices(std::move(first_choices)) {}

Result<void> Chat::attach(const std::string& session_id) {
  const auto session = link.call(GetSession{{session_id}});
  if (!session) return failure(session.error());
  detach();
  conversation.id = session->session_id;
  conversation.workspace = session->workspace;
  auto followed = link.follow(conversation.id);
  if (!followed) conversation = {};
  return followed;
}

void Chat::detach() {
  link.stop_following();
  choices = chosen();
  transcript.start_over();
  conversation = {};
}

Result<void> Chat::send(const std::string& prompt) {
  if (conversation.id.empty()) {
    auto attached = link.connect()
                        .and_then([&](Connection* connection) { return create_session(*connection, choices); })
                        .and_then([&](const std::string& id) { return attach(id); });
    if (!attached) return attached;
  }
  // The session may have been begun by a script, for which approvals are denied.
  return link.call(PromptSession{.session_id = conversation.id, .prompt = prompt, .on_ask = OnAsk::wait})
      .map([](const auto& /*turn*/) {});
}

Result<void> Chat::choose(const RunOptions& changes) {
  if (!conversation.id.empty())
    return link.connect().and_then([&](Connection* link) { return update_session(*link, conversation.id, changes); });
  if (changes.agent) {
    const auto found = link.call(GetAgent{{{conversation.workspace}, *changes.agent}});
    if (!found) return failure(found.error());
    choices.agent = found->agent.name;
  }
  if (changes.model) choices.model = changes.model;
  if (changes.mode) choices.mode = changes.mode;
  return {};
}

RunOptions Chat::chosen() const {
  auto now = choices;
  if (const auto* own = conversation.own()) {
    now.agent = own->info.agent;
    now.model = own->info.model;
    now.mode = conversation.tree.numbered(0)->info.mode;
  }
  return now;
}

void Chat::stop(const AgentTree::Node& node) {
  if (&node == conversation.own() && node.is_running()) conversation.is_stopping = true;
  report(link.connect().map([&](Connection* connection) { connection->send(CancelSession{{node.id}}); }));
}

void Chat::report(const Result<void>& outcome) {
  if (!outcome) speak().warn(outcome.error().message);
}

Transcript& Chat::speak() {
  conversation.inbox.start_over();
  transcript.answered("");
  return transcript;
}

void Chat::take(const Event& event) {
  conversation.tree.apply(event);
  if (const auto* own = conversation.own()) transcript.show(event, conversation.tree, *own);
  if (const auto* used = event.as<UsageReported>()) conversation.usage += used->request;
  if (!conversation.is_running()) conversation.is_stopping = false;
  if (const auto remark = conversation.inbox.notice(event)) {
    transcript.answered("  " + *remark);
    // Half an answer must not become a prompt, or the answer to the next.
    if (!editor->text().empty()) editor->remember(std::string(editor->text()));
    editor->set_text("");
  }
}

}  // namespace subagentd::cli::chat
