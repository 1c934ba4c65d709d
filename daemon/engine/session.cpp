#include "engine/session.hpp"

#include <algorithm>

#include "base/ids.hpp"
#include "protocol/overloaded.hpp"

namespace subagentd {
namespace {

using namespace protocol;

void add_changed_file(TurnResult& result, const std::string& path) {
  const auto place = std::ranges::lower_bound(result.changed_files, path);
  if (place == result.changed_files.end() || *place != path) result.changed_files.insert(place, path);
}

void add_child(TurnResult& parent, std::size_t place, const TurnResult& child) {
  parent.children.at(place) = child;
  parent.total_usage += child.total_usage;
  for (const auto& path : child.changed_files) add_changed_file(parent, path);
  parent.denied.insert(parent.denied.end(), child.denied.begin(), child.denied.end());
}

/// Servers refuse a history whose arguments are not a JSON object. The call's result tells the model what was wrong.
CallAndResult replayable(ToolCall call) {
  const auto arguments = JsonDocument::parse(call.arguments);
  if (!arguments || !arguments->root().is(Json::Kind::object)) call.arguments = "{}";
  return {std::move(call)};
}

void begin_turn(Session& session, const TurnStarted& started) {
  session.last_model = started.model;
  session.turn = {.result = {session.id, started.turn_id, started.agent.value_or(session.info.agent)},
                  .started_ms = session.last_event_ms};
  if (!started.tool_call_id || session.parent == nullptr || !session.parent->turn) return;
  auto& parent = *session.parent->turn;
  session.turn->place_in_parent = parent.delegated.size();
  parent.delegated.push_back({*started.tool_call_id, started.background.value_or(false)});
  parent.result.children.push_back(session.turn->result);
}

void enqueue(Session& session, const MessageQueued& message) {
  session.queued.push_back(message);
  session.has_news.notify_all();
  if (!session.turn || !message.from_turn_id) return;
  const auto& children = session.turn->result.children;
  const auto child = std::ranges::find(children, *message.from_turn_id, &TurnResult::turn_id);
  if (child != children.end())
    session.turn->delegated.at(static_cast<std::size_t>(child - children.begin())).awaits_message = false;
}

void add_usage(Session& session, const UsageReported& usage) {
  if (usage.request.tokens() > 0)
    session.context = {usage.request.tokens(), 0, usage.context_window, session.context.just_compacted};
  if (!session.turn) return;
  session.turn->result.usage += usage.request;
  session.turn->result.total_usage += usage.request;
}

void compact(Session& session, const HistoryCompacted& compacted) {
  auto& history = session.history;
  history.erase(history.begin(), history.end() - std::min(compacted.kept, std::ssize(history)));
  history.insert(history.begin(), Message{Role::user, compacted.summary});
  session.context = {.window = session.context.window, .just_compacted = true};
  session.rule_files_given.clear();
}

void end_turn(Session& session, const TurnResult& result) {
  if (session.turn && session.turn->place_in_parent && session.parent->turn) {
    add_child(session.parent->turn->result, *session.turn->place_in_parent, result);
  }
  session.turn.reset();
  session.results.push_back(result);
  session.turn_ended.notify_all();
}

void add_message(Session& session, const MessageCompleted& completed) {
  auto& message = session.history.emplace_back(
      Message{completed.role == Role::assistant ? Role::assistant : Role::user, text_for_model(completed)});
  session.context.bytes_since += std::ssize(message.text);
  message.reasoning = completed.reasoning.value_or("");
  message.provider_data = completed.provider_data;
  for (const auto& attachment : completed.attachments.value_or(std::vector<Attachment>())) {
    if (attachment.image) message.images.push_back(*attachment.image);
  }
  if (completed.tool_calls) {
    for (const auto& call : *completed.tool_calls) message.calls.push_back(replayable(call));
  }
  const bool was_queued = completed.role != Role::assistant && !session.queued.empty();
  if (was_queued) session.queued.erase(session.queued.begin());
  if (completed.role == Role::assistant) session.context.just_compacted = false;
  if (!session.turn) return;

  auto& turn = *session.turn;
  // Words that came with a call stand in for an answer only until a reply with no call, even an empty one.
  if (completed.role == Role::assistant && (!completed.text.empty() || message.calls.empty()))
    turn.result.text = completed.text;
  if (completed.role != Role::user) return;
  if (!was_queued) turn.prompt = message.text;
  // A delegated turn's own prompt is a model's.
  if (was_queued || !turn.place_in_parent) turn.user_text += completed.text + '\n';
}

void start_call(Session& session, const ToolStarted& call) {
  if (session.turn && call.kind != ToolKind::delegate)
    session.turn->running_calls.push_back({call.tool_call_id, call.title});
}

void add_tool_result(Session& session, const ToolFinished& finished) {
  if (!session.turn || session.history.empty()) return;
  std::erase_if(session.turn->running_calls, [&](const auto& call) { return call.id == finished.tool_call_id; });
  // Nothing else enters the history until each call of the last message has its result.
  for (auto& each : session.history.back().calls) {
    if (each.call.id != finished.tool_call_id) continue;
    each.result = finished.output;
    each.failed = finished.status != ToolStatus::completed;
    each.image = finished.image;
  }
  session.context.bytes_since += std::ssize(finished.output);
  if (finished.rule_files) session.rule_files_given.insert(finished.rule_files->begin(), finished.rule_files->end());
  if (finished.status == ToolStatus::denied) session.turn->result.denied.push_back(finished.title);
  if (finished.changed_file) add_changed_file(session.turn->result, *finished.changed_file);
  if (finished.saw) {
    auto& seen = session.files_seen[finished.saw->path];
    if (seen.version != finished.saw->version) seen = {finished.saw->version, finished.changed_file.has_value()};
  }
}

void update(SessionStarted& info, const SessionUpdated& updated) {
  if (updated.agent) {
    info.agent = *updated.agent;
    info.inherits_tools.reset();
  }
  if (updated.model) info.model = updated.model;
  if (updated.mode) info.mode = updated.mode;
  if (updated.title) info.title = updated.title;
}

}  // namespace

void Session::apply(const Event& event) {
  last_event_ms = event.time_ms.value_or(last_event_ms);
  std::visit(Overloaded{[&](const SessionStarted& started) { info = started; },
                        [&](const SessionUpdated& updated) { update(info, updated); },
                        [&](const TurnStarted& started) { begin_turn(*this, started); },
                        [&](const TurnFinished& finished) { end_turn(*this, finished.result); },
                        [&](const MessageQueued& message) { enqueue(*this, message); },
                        [&](const MessageCompleted& message) { add_message(*this, message); },
                        [&](const RequestWaiting& waiting) {
                          if (turn) turn->request = waiting.state;
                        },
                        [&](const ToolStarted& call) { start_call(*this, call); },
                        [&](const ToolFinished& finished) { add_tool_result(*this, finished); },
                        [&](const UsageReported& usage) { add_usage(*this, usage); },
                        [&](const HistoryCompacted& compacted) { compact(*this, compacted); },
                        [&](const TodoUpdated& updated) { todo = updated.items; },
                        [&](const Notice& notice) { notices_given.insert(stable_hash(notice.text)); },
                        [&](const WorktreeOpened& opened) { worktree = opened; },
                        [&](const WorktreeRemoved&) { worktree.reset(); }, [](const auto&) {}},
             event.body);
}

std::string text_for_model(const Prompt& prompt) {
  if (prompt.model_text) return *prompt.model_text;
  auto text = prompt.text;
  if (!prompt.attachments) return text;
  for (const auto& [path, content, image] : *prompt.attachments) {
    text += content ? fmt::format("\n\n<attachment path=\"{}\">\n{}\n</attachment>", path, *content)
                    : fmt::format("\n\n<attachment path=\"{}\"/>", path);
  }
  return text;
}

std::vector<std::string> Session::agent_path() const {
  auto path = parent == nullptr ? std::vector<std::string>() : parent->agent_path();
  path.push_back(agent());
  return path;
}

std::vector<Session*> Session::subtree() {
  std::vector sessions{this};
  for (std::size_t next = 0; next < sessions.size(); ++next) {
    const auto& more = sessions[next]->children;
    sessions.insert(sessions.end(), more.begin(), more.end());
  }
  return sessions;
}

}  // namespace subagentd
