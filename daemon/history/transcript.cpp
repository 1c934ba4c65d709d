#include "history/transcript.hpp"

#include "history/calendar.hpp"
#include "protocol/figures.hpp"
#include "protocol/text.hpp"

namespace subagentd::history {

using namespace protocol;
using Form = Passage::Form;

/// Takes one event into its session's conversation.
class Transcript::Writer {
 public:
  Writer(Open& session, std::int64_t time_ms, std::size_t longest_text)
      : session_(session), time_ms_(time_ms), longest_text_(longest_text) {}

  void operator()(const SessionStarted& started) { session_.info = started; }

  void operator()(const SessionUpdated& updated) {
    if (updated.title) session_.info.title = updated.title;
    if (updated.agent) note("Agent", session_.info.agent = *updated.agent);
    if (updated.model) note("Model", *updated.model);
    if (updated.mode) note("Mode", name_of(*updated.mode));
  }

  void operator()(const TurnStarted& /*started*/) { session_.status = "running"; }

  void operator()(const TurnFinished& finished) {
    const auto& result = finished.result;
    session_.status = name_of(result.status);
    session_.duration_ms += result.duration_ms;
    auto& passages = begin("Turn ended", session_.status).passages;
    session_.entries.back().facts = fmt::format("{}, {}", session_.status, duration_text(result.duration_ms));
    if (result.error) add(passages, "", result.error->message);
    add_list(passages, "Changed", result.changed_files);
    add_list(passages, "Denied", result.denied);
    if (result.unmerged) add_list(passages, "Not merged", result.unmerged->paths);
  }

  void operator()(const MessageCompleted& message) {
    const auto heading = message.role == Role::assistant ? fmt::format("Step {}", ++session_.steps)
                         : message.role == Role::user    ? "Prompt"
                                                         : "From the daemon";
    auto& entry = begin(heading, name_of(message.role));
    if (message.role == Role::user) entry.facts = moment_text(time_ms_);
    if (message.answered_by) entry.facts = "the answer of " + *message.answered_by;
    add(entry.passages, "Reasoning", message.reasoning.value_or(""));
    add(entry.passages, "", message.text);
    add(entry.passages, "As the model got it", message.model_text.value_or(""));
    for (const auto& attachment : message.attachments.value_or(std::vector<Attachment>())) {
      const auto* what = attachment.image ? " (an image)" : "";
      add(entry.passages, "Attachment", fmt::format("{}{}\n{}", attachment.path, what, attachment.text.value_or("")),
          Form::code);
    }
    for (const auto& written : message.tool_calls.value_or(std::vector<ToolCall>()))
      add_input(add_call(written.id, written.tool).passages, written.arguments);
  }

  void operator()(const UsageReported& usage) {
    const auto& request = usage.request;
    const Spending spent{1,
                         request.input_tokens,
                         request.output_tokens,
                         request.cached_tokens,
                         request.cost_usd,
                         request.cost_usd.value_or(0)};
    session_.own += spent;
    for (auto* each = &session_; each != nullptr; each = each->parent) each->inclusive += spent;
    // A request for a summary has no message of its own.
    if (session_.entries.empty() || !session_.entries.back().facts.empty()) return;
    session_.entries.back().facts =
        fmt::format("{}, {} in, {} out, cost {}", usage.model, count_text(spent.input_tokens),
                    count_text(spent.output_tokens), cost_text(spent));
  }

  void operator()(const ToolStarted& started) {
    auto& call = call_of(started.tool_call_id);
    call.title = started.title;
    call.started_ms = time_ms_;
  }

  void operator()(const ToolFinished& finished) {
    auto& call = call_of(finished.tool_call_id);
    call.status = name_of(finished.status);
    call.duration_ms = time_ms_ - call.started_ms;
    add(call.passages, "Diff", finished.diff.value_or(""), Form::diff);
    add(call.passages, finished.image ? "Output, with an image" : "Output", finished.output, Form::code);
  }

  void operator()(const ApprovalRequested& asked) {
    add(ask(asked.approval_id, asked.tool_call_id), "Approval needed", asked.reason);
  }

  void operator()(const ApprovalResolved& resolved) {
    const auto* by = resolved.by == SettledBy::client       ? "by the user"
                     : resolved.by == SettledBy::remembered ? "by an earlier answer"
                     : resolved.by == SettledBy::on_ask     ? "since no one was there to ask"
                                                            : "since the turn ended";
    add(call_of(resolved.approval_id).passages, "Decision",
        fmt::format("{} {}. {}", resolved.decision == Answer::allow ? "Allowed" : "Denied", by,
                    resolved.message.value_or("")));
  }

  void operator()(const Notice& notice) { add(begin("Notice", name_of(notice.severity)).passages, "", notice.text); }
  void operator()(const HistoryCompacted& compacted) { note("Compacted into a summary", compacted.summary); }
  void operator()(const WorktreeOpened& opened) { note("Worktree", opened.workspace); }

  /// A question and a to-do list show in their calls, and a queued message once it enters.
  void operator()(const auto& /*other*/) {}

 private:
  Entry& begin(std::string heading, std::string_view kind) {
    return session_.entries.emplace_back(Entry{std::move(heading), std::string(kind)});
  }

  void note(std::string heading, std::string_view text) { add(begin(std::move(heading), "info").passages, "", text); }

  void add(std::vector<Passage>& passages, std::string_view caption, std::string_view text, Form form = Form::prose) {
    if (!text::trim(text).empty()) passages.push_back({std::string(caption), shortened(text, longest_text_), form});
  }

  void add_list(std::vector<Passage>& passages, std::string_view caption, const std::vector<std::string>& items) {
    add(passages, caption, text::join(std::vector<std::string_view>(items.begin(), items.end()), "\n"), Form::code);
  }

  /// A parameter to a line, since JSON's escapes would make a command or a file hard to read.
  void add_input(std::vector<Passage>& passages, const std::string& arguments) {
    const auto input = JsonDocument::parse(arguments);
    if (!input || !input->root().is(Json::Kind::object)) return add(passages, "Input", arguments, Form::code);
    std::string lines;
    for (const auto& [name, value] : input->root().members()) {
      const auto shown = value.is(Json::Kind::string) ? std::string(value.string()) : value.dump();
      lines += fmt::format("{}:{}{}\n", name, shown.find('\n') == std::string::npos ? ' ' : '\n', shown);
    }
    add(passages, "Input", lines, Form::code);
  }

  Call& add_call(const std::string& id, std::string title) {
    auto& calls = session_.entries.back().calls;
    session_.calls[id] = {session_.entries.size() - 1, calls.size()};
    return calls.emplace_back(Call{.title = std::move(title), .started_ms = time_ms_});
  }

  /// The daemon makes calls of its own, to merge a worktree.
  Call& call_of(const std::string& id) {
    const auto found = session_.calls.find(id);
    if (found != session_.calls.end()) return session_.entries[found->second.first].calls[found->second.second];
    begin("By the daemon", name_of(Role::daemon));
    return add_call(id, "");
  }

  std::vector<Passage>& ask(const std::string& ask_id, const std::string& call_id) {
    auto& call = call_of(call_id);
    session_.calls[ask_id] = session_.calls.at(call_id);
    return call.passages;
  }

  Open& session_;
  std::int64_t time_ms_;
  std::size_t longest_text_;
};

void Transcript::follow(const Event& event) {
  auto& session = by_id_[event.session_id];
  if (session == nullptr) {
    session = &sessions_.emplace_back();
    session->session_id = event.session_id;
    const auto* started = event.as<SessionStarted>();
    const auto parent = by_id_.find(started != nullptr ? started->parent_id.value_or("") : "");
    if (parent != by_id_.end()) {
      session->parent = parent->second;
      session->depth = session->parent->depth + 1;
      session->parent->children.push_back(session);
    }
  }
  std::visit(Writer(*session, event.time_ms.value_or(0), longest_text_), event.body);
}

std::vector<const Conversation*> Transcript::conversations() const {
  std::vector<const Conversation*> ordered;
  std::vector<const Open*> waiting;
  if (!sessions_.empty()) waiting.push_back(&sessions_.front());
  while (!waiting.empty()) {
    const auto* next = waiting.back();
    waiting.pop_back();
    ordered.push_back(next);
    waiting.insert(waiting.end(), next->children.rbegin(), next->children.rend());
  }
  return ordered;
}

std::string shortened(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  return fmt::format("{}\n[… cut from this page …]\n{}", text::head(text, bytes - (bytes / 4)),
                     text::tail(text, bytes / 4));
}

}  // namespace subagentd::history
