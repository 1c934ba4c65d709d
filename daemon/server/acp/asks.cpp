#include "server/acp/asks.hpp"

#include "engine/comparison.hpp"
#include "server/acp/content.hpp"

namespace subagentd::acp {
namespace {

using namespace protocol;

constexpr std::string_view permission_method = "session/request_permission";
constexpr std::string_view allow_once = "allow_once";
constexpr std::string_view allow_always = "allow_always";
constexpr std::string_view reject_once = "reject_once";

void write_option(JsonWriter& out, std::string_view id, std::string_view name, std::string_view kind) {
  out.object([&] {
    out.member("optionId", id);
    out.member("name", name);
    out.member("kind", kind);
  });
}

std::string_view warning_of(Beyond beyond) {
  return beyond == Beyond::network ? "It gets the network." : "It runs outside the sandbox.";
}

/// A client need not draw a call's content, so the title has all that is being allowed.
std::string whole_title(const ApprovalRequested& approval) {
  auto title = approval.beyond ? fmt::format("{} {}", warning_of(*approval.beyond), approval.title) : approval.title;
  if (approval.command && !title.ends_with(*approval.command)) title.append("\n").append(fenced(*approval.command));
  return title;
}

/// As one item wherever it can be, since a client may draw only the first.
void write_change(JsonWriter& out, const Approval& approval, const std::string& path, std::string_view diff) {
  constexpr std::size_t most_sent_whole = 1 << 20;
  if (approval.before.size() + approval.after.size() > most_sent_whole) return write_hunks_content(out, path, diff);
  const auto whole = comparison_of(path, approval.before, approval.after);
  if (!whole || whole->before == whole->after) return write_hunks_content(out, path, diff);
  write_diff_content(out, path, makes_file(diff) ? std::nullopt : std::optional<std::string_view>(whole->before),
                     whole->after);
}

RawJson permission_request(const std::string& session_id, const Approval& asked, std::string_view title,
                           ToolKind kind) {
  const auto& approval = asked.request;
  return json_object([&](JsonWriter& out) {
    out.member("sessionId", session_id);
    out.object("toolCall", [&] {
      out.member("toolCallId", approval.tool_call_id);
      out.member("title", title);
      out.member("kind", kind_name(kind));
      out.member("status", "pending");
      if (approval.path) write_location(out, *approval.path);
      out.array("content", [&] {
        if (approval.command) write_text_content(out, fenced(*approval.command));
        if (approval.beyond) write_text_content(out, fmt::format("**{}**", warning_of(*approval.beyond)));
        if (approval.diff && approval.path) write_change(out, asked, *approval.path, *approval.diff);
        write_text_content(out, fenced(fmt::format("Asked because {}.", approval.reason)));
      });
    });
    out.array("options", [&] {
      write_option(out, allow_once, "Allow", allow_once);
      if (approval.can_remember) write_option(out, allow_always, "Always allow this in this session", allow_always);
      write_option(out, reject_once, "Deny", reject_once);
    });
    out.object("_meta", [&] { out.object("subagentd", [&] { out.member("agentPath", approval.agent_path); }); });
  });
}

RawJson form_request(const std::string& session_id, const QuestionAsked& question, std::string_view message) {
  return json_object([&](JsonWriter& out) {
    out.member("sessionId", session_id);
    out.member("toolCallId", question.tool_call_id);
    out.member("mode", "form");
    out.member("message", message);
    out.object("requestedSchema", [&] {
      out.member("type", "object");
      out.object("properties", [&] {
        out.object("answer", [&] {
          out.member("type", "string");
          out.member("title", "Answer");
          if (!question.options.empty()) out.member("enum", question.options);
        });
        if (question.options.empty()) return;
        out.key("other");
        out.raw(R"({"type":"string","title":"Or something else"})");
      });
    });
  });
}

/// A client with no forms can still choose among options.
RawJson choice_request(const std::string& session_id, const QuestionAsked& question, std::string_view message) {
  return json_object([&](JsonWriter& out) {
    out.member("sessionId", session_id);
    out.object("toolCall", [&] {
      out.member("toolCallId", question.tool_call_id);
      out.member("title", message);
    });
    out.array("options", [&] {
      // First, because a client that approves by itself takes the first, and must not answer for the user.
      write_option(out, "none", "No answer", allow_once);
      for (std::size_t index = 0; index < question.options.size(); ++index) {
        write_option(out, std::to_string(index), question.options[index], allow_once);
      }
      write_option(out, reject_once, "Dismiss", reject_once);
    });
  });
}

std::optional<std::string> answer_in(Json result, const QuestionAsked& question) {
  for (const auto field : {result["content"]["other"].string(), result["content"]["answer"].string()}) {
    if (result["action"].string() == "accept" && !field.empty()) return std::string(field);
  }
  for (std::size_t index = 0; index < question.options.size(); ++index) {
    if (result["outcome"]["optionId"].string() == std::to_string(index)) return question.options[index];
  }
  return std::nullopt;
}

}  // namespace

Asks::Asks(Engine& engine, Peer& peer, std::shared_ptr<Tree> tree, const Outlet& outlet, const ToolCalls& calls)
    : engine_(engine), peer_(peer), tree_(std::move(tree)), outlet_(outlet), calls_(calls) {}

void Asks::follow(const Event& event) {
  if (const auto opened = ask_opened_by(event)) {
    begun_ ? ask(opened->id) : held_back_.push_back(opened->id);
  } else if (const auto settled = ask_settled_by(event)) {
    std::erase(held_back_, *settled);
    if (auto asked = asked_.extract(*settled)) asked.mapped().request_stop();
  }
}

void Asks::begin() {
  begun_ = true;
  for (const auto& id : std::exchange(held_back_, {})) ask(id);
}

Task<> Asks::finish() {
  for (auto& [id, stop] : asked_) stop.request_stop();
  return tasks_.join();
}

/// The inbox is ahead of the events, so it may have been settled already.
void Asks::ask(const std::string& id) {
  if (auto approval = find_ask(tree_->inbox().approvals(), id)) {
    tasks_.start(ask_approval(std::move(approval), asked_[id].get_token()));
  } else if (auto question = find_ask(tree_->inbox().questions(), id)) {
    tasks_.start(ask_question(std::move(question), asked_[id].get_token()));
  }
}

Task<> Asks::ask_approval(std::shared_ptr<Approval> approval, std::stop_token stop) {
  const auto& request = approval->request;
  const auto& asker = tree_->session(approval->session_id);
  auto params = permission_request(outlet_.shown_in(asker).id, *approval, outlet_.labelled(asker, whole_title(request)),
                                   calls_.kind_of(request.tool_call_id));
  const auto response = co_await put(asker, permission_method, std::move(params), stop);
  if (!response) co_return;

  const auto outcome = response->result["outcome"];
  const auto chosen = outcome["outcome"].string() == "selected" ? outcome["optionId"].string() : "";
  RespondToApproval answer{approval->id, chosen == allow_once || chosen == allow_always ? Answer::allow : Answer::deny};
  if (chosen == allow_always) answer.remember = Remember::session;
  co_await engine_.respond(std::move(answer));
}

Task<> Asks::ask_question(std::shared_ptr<Question> question, std::stop_token stop) {
  const auto& request = question->request;
  const auto& asker = tree_->session(question->session_id);
  const bool has_forms = outlet_.capabilities().forms;
  RespondToQuestion answer{question->id};
  if (has_forms || (outlet_.capabilities().named_options && !request.options.empty())) {
    const auto method = has_forms ? "elicitation/create" : permission_method;
    auto params = (has_forms ? form_request : choice_request)(outlet_.shown_in(asker).id, request,
                                                              outlet_.labelled(asker, request.question));
    const auto response = co_await put(asker, method, std::move(params), stop);
    if (!response) co_return;
    answer.answer = answer_in(response->result, request);
  }
  co_await engine_.respond(std::move(answer));
}

/// Gives nothing if the ask is not this client's to settle after all. An error is an empty response, and so a refusal.
Task<std::optional<Peer::Response>> Asks::put(const Session& asker, std::string_view method, RawJson params,
                                              std::stop_token stop) {
  auto response = co_await peer_.request(method, std::move(params), stop);
  if (stop.stop_requested()) co_return std::nullopt;
  if (!response && response.error().code == ErrorCode::io_failed) {
    // The client has stopped sending, so its prompt could never end. The ask stays for another client.
    peer_.abandon_requests();
    co_return std::nullopt;
  }
  const bool is_cancelling = response ? response->result["outcome"]["outcome"].string() == "cancelled"
                                      : response.error().code == ErrorCode::cancelled;
  if (!is_cancelling) co_return std::move(response).value_or(Peer::Response());
  // As a denial, this would let the model take one more step before the client's session/cancel arrives.
  const SessionHandle handle{tree_, &tree_->session(outlet_.shown_in(asker).id)};
  co_await Engine::cancel(handle);
  co_return std::nullopt;
}

}  // namespace subagentd::acp
