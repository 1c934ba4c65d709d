#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "cli/asker.hpp"
#include "cli/changes.hpp"
#include "cli/session_choice.hpp"
#include "cli/signals.hpp"
#include "cli/terminal.hpp"
#include "cli/wording.hpp"
#include "protocol/messages/session_methods.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr int refresh_ms = 80;

Result<std::string> read_prompt(std::vector<std::string> words) {
  if (words.empty() && isatty(STDIN_FILENO) == 0) return read_standard_input();
  const auto dash = std::ranges::find(words, "-");
  if (dash != words.end()) {
    auto input = read_standard_input();
    if (!input) return input;
    *dash = words.size() == 1 ? *input : fmt::format("\n\n{}\n", *input);
  } else if (int unread = 0; isatty(STDIN_FILENO) == 0 && ioctl(STDIN_FILENO, FIONREAD, &unread) == 0 && unread > 0) {
    // It is not read unasked: it may be the rest of a script's loop, or never end.
    complain("Standard input was not read. To add it to the prompt, give - as an argument.");
  }
  return text::join(std::vector<std::string_view>(words.begin(), words.end()), " ");
}

/// One turn, from its prompt to its Result.
class Run {
 public:
  Run(Connection& connection, int signals, bool quiet)
      : connection_(connection),
        signals_(signals),
        display_(can_redraw() ? make_live_tree() : make_plain_lines()),
        quiet_(quiet && !can_redraw()),
        asker_(Asker::open(connection, *display_)) {
    connection.listen([this](const rpc::Envelope& message) { take(message); });
  }

  Result<void> start(const RunOptions& options, PromptSession prompt) {
    const auto after_seq = options.session ? reopen(options) : create(options);
    if (!after_seq) return failure(after_seq.error());
    if (auto subscribed = connection_.call(Subscribe{session_id_, *after_seq}); !subscribed)
      return failure(subscribed.error());
    prompt.session_id = session_id_;
    prompt.on_ask = asker_ ? OnAsk::wait : OnAsk::deny;
    const auto prompted = connection_.call(prompt);
    if (!prompted) return failure(prompted.error());
    turn_id_ = prompted->turn_id;
    return {};
  }

  Result<TurnResult> follow() {
    // The Result comes as an event, after all the others. This only brings the error if the turn cannot be stored.
    wait_id_ = connection_.send(WaitSession{session_id_, turn_id_});
    while (!error_ && !has_ended()) wait_for_input();
    if (error_) {
      display_->clear();
      return failure(*error_);
    }
    display_->finish();
    return *latest_;
  }

  bool has_run_commands() const { return has_run_commands_; }
  bool was_denied_for_want_of_terminal() const { return denied_unasked_; }

 private:
  /// These two give the last event that need not be shown.
  Result<std::int64_t> create(const RunOptions& options) {
    return create_session(connection_, options).map([&](const std::string& id) {
      session_id_ = id;
      return std::int64_t{0};
    });
  }

  Result<std::int64_t> reopen(const RunOptions& options) {
    session_id_ = options.session.value_or("");
    if (auto updated = update_session(connection_, session_id_, options); !updated) return failure(updated.error());
    return connection_.call(GetSession{{session_id_}}).map([&](const GetSession::Reply& session) -> std::int64_t {
      // A running turn is shown from its start, with whatever waits for an answer.
      if (session.status == SessionStatus::running) return 0;
      display_->show({session_id_, SessionStarted{session.agent}});
      return session.last_seq;
    });
  }

  bool has_ended() const { return latest_ && latest_->turn_id == turn_id_; }

  void wait_for_input() {
    if (asker_) asker_->show_next();
    const bool asking = asker_ && asker_->is_asking();
    if (!asking) display_->refresh();
    std::array<pollfd, 3> inputs{
        {{connection_.descriptor(), POLLIN}, {signals_, POLLIN}, {asking ? asker_->keyboard() : -1, POLLIN}}};
    poll(inputs.data(), inputs.size(), can_redraw() && !asking ? refresh_ms : -1);
    if (inputs[2].revents != 0) asker_->read_answer();
    if (inputs[1].revents != 0) on_signal();
    if (inputs[0].revents == 0) return;
    if (auto received = connection_.receive(); !received) error_ = received.error();
  }

  void on_signal() {
    read_signal(signals_);
    if (std::exchange(cancelling_, true))
      error_ = Error{ErrorCode::cancelled, "Left without waiting for the turn to stop."};
    connection_.send(CancelSession{{session_id_}});
  }

  void take(const rpc::Envelope& message) {
    if (message.method == Event::method) {
      if (const auto event = Event::from_json(message.params)) take(*event);
    } else if (message.method == Lagged::method) {
      resubscribe_id_ = connection_.send(Subscribe{session_id_, message.params["lastSeq"].integer()});
    } else if (!message.outcome && (message.id == wait_id_ || message.id == resubscribe_id_) && !error_) {
      error_ = message.outcome.error();
    }
  }

  void take(const Event& event) {
    if (has_ended()) return;
    if (!quiet_) display_->show(event);
    if (asker_) asker_->notice(event);
    if (const auto* call = event.as<ToolStarted>()) has_run_commands_ |= call->kind == ToolKind::execute;
    if (const auto* notice = event.as<Notice>()) {
      display_->clear();
      complain(notice->text);
    } else if (const auto* resolved = event.as<ApprovalResolved>()) {
      denied_unasked_ = denied_unasked_ || resolved->by == SettledBy::on_ask;
    } else if (event.session_id == session_id_) {
      if (event.as<TurnStarted>() != nullptr) denied_unasked_ = false;
      if (const auto* finished = event.as<TurnFinished>()) latest_ = finished->result;
    }
  }

  Connection& connection_;
  int signals_;
  std::unique_ptr<Display> display_;
  bool quiet_;
  std::unique_ptr<Asker> asker_;
  std::string session_id_;
  std::string turn_id_;
  std::string wait_id_;
  std::string resubscribe_id_;
  std::optional<TurnResult> latest_;
  std::optional<Error> error_;
  bool has_run_commands_ = false;
  bool cancelling_ = false;
  bool denied_unasked_ = false;
};

void print_facts(const TurnResult& result, const std::vector<std::string>& changed_otherwise) {
  for (const auto& warning : unmerged_work(result)) complain(warning);
  const auto list = [](std::string_view label, const std::vector<std::string>& items) {
    print_error(labelled(label, items));
  };
  list("changed", result.changed_files);
  list("changed by commands or by you", changed_otherwise);
  if (can_redraw()) list("denied", result.denied);
  if (result.answered_by) list("answered by", {*result.answered_by});
  for (const auto& handoff : result.handoffs.value_or(std::vector<Handoff>())) {
    list("next", {fmt::format("{} (--agent \"{}\")", handoff.label, handoff.agent)});
  }
  list("session", {result.session_id});
}

}  // namespace

Outcome run_prompt(Host& host, const CommonOptions& common, const RunOptions& options) {
  auto prompt = read_prompt(options.prompt);
  if (!prompt) return failure(prompt.error());
  if (text::trim(*prompt).empty()) {
    complain("There is no prompt. Give one as an argument or on standard input.");
    return ExitCode::bad_usage;
  }

  const int signals = host.stop_signals();
  const auto connection = Connection::open(host, common);
  if (!connection) return failure(connection.error());
  Run run(**connection, signals, common.json);
  const auto result = run.start(options, {.prompt = std::move(*prompt), .env = host.variables()}).and_then([&] {
    return run.follow();
  });
  if (!result) return failure(result.error());

  (*connection)->listen([](const rpc::Envelope&) {});
  if (!common.json)
    print_facts(*result, run.has_run_commands() ? changed_otherwise(**connection, result->session_id)
                                                : std::vector<std::string>());
  const auto* line_end = result->text.empty() || result->text.ends_with('\n') ? "" : "\n";
  if (auto printed = print(common.json ? encode(*result).text + '\n' : result->text + line_end); !printed)
    return failure(printed.error());
  if (result->error) return failure(*result->error);
  if (result->status != TurnStatus::completed) return ExitCode::failure;
  if (!run.was_denied_for_want_of_terminal()) return ExitCode::success;
  complain("Something needed approval and was denied, because there is no terminal to ask at.");
  return ExitCode::denied_without_terminal;
}

}  // namespace subagentd::cli
