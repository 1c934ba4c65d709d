// Runs a chat: waits for keys, events and signals, and keeps the screen current.

#include <poll.h>
#include <unistd.h>

#include <filesystem>

#include "cli/chat/chat.hpp"
#include "cli/session_choice.hpp"
#include "cli/signals.hpp"
#include "protocol/messages/daemon_methods.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace chat {
namespace {

using namespace protocol;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds shortest_frame{25};
constexpr std::chrono::milliseconds reconnect_time{1000};

class ChatLoop {
 public:
  ChatLoop(Chat& chat, int stop_signals, const Resizes& resizes, std::string banner)
      : chat_(chat), stop_signals_(stop_signals), resizes_(resizes), banner_(std::move(banner)) {}

  void run() {
    print_error(banner_);
    while (!chat_.is_over) {
      if (Clock::now() >= draw_at_) draw();
      wait();
    }
    area_.draw({}, chat_.speak().take());
  }

 private:
  void draw() {
    auto& inbox = chat_.conversation.inbox;
    // Nothing is asked in the middle of the user's typing, whose next keys would answer it.
    const bool can_ask =
        chat_.link.is_current() && !chat_.menu && chat_.editor->text().empty() && !keyboard_.has_more();
    if (const auto asking = can_ask ? inbox.ask_next() : std::nullopt) chat_.transcript.ask(*asking);
    area_.draw(frame_of(chat_), chat_.transcript.take());

    drawn_at_ = Clock::now();
    const bool spins = chat_.conversation.is_running() || chat_.conversation.tree.running_subagents() > 0;
    draw_at_ = spins && !inbox.is_asking() ? drawn_at_ + frame_time : Clock::time_point::max();
  }

  void wait() {
    const auto wake_at = chat_.link.is_connected() ? draw_at_ : std::min(draw_at_, reconnect_at_);
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(wake_at - Clock::now()).count();
    std::array<pollfd, 4> inputs{{{chat_.link.descriptor(), POLLIN},
                                  {STDIN_FILENO, POLLIN},
                                  {stop_signals_, POLLIN},
                                  {resizes_.descriptor(), POLLIN}}};
    poll(inputs.data(), inputs.size(), static_cast<int>(std::clamp<std::int64_t>(left, 0, INT_MAX)));

    if (inputs[0].revents != 0) read_events();
    if (inputs[1].revents != 0) read_keys();
    if (inputs[2].revents != 0) take_stop_signal();
    if (inputs[3].revents != 0) read_signal(resizes_.descriptor());
    if (inputs[1].revents != 0 || inputs[2].revents != 0 || inputs[3].revents != 0) draw_at_ = Clock::now();
    if (!chat_.link.is_connected() && Clock::now() >= reconnect_at_) {
      chat_.link.connect_if_daemon_runs();
      draw_at_ = Clock::now();
      reconnect_at_ = draw_at_ + reconnect_time;
    }
  }

  void read_events() {
    draw_at_ = std::min(draw_at_, drawn_at_ + shortest_frame);
    if (chat_.link.receive()) return;
    // A daemon that is stopped ends its turns first. The user meant that, so only a prompt or a command undoes it.
    const bool has_died = chat_.conversation.is_running();
    chat_.speak().warn(has_died ? "The daemon has gone. Starting another."
                                : "The daemon has gone. The next prompt starts another.");
    if (has_died) chat_.report(chat_.link.connect().map([](Connection* /*connection*/) {}));
    reconnect_at_ = Clock::now() + reconnect_time;
  }

  void read_keys() {
    std::vector<Key> pressed;
    if (!keyboard_.read(pressed)) chat_.is_over = true;
    for (const auto& key : pressed) {
      if (chat_.is_over) return;
      if (key == keys::suspend) {
        area_.erase();
        keyboard_.suspend();
      } else if (key == keys::clear_screen) {
        area_.erase();
        print_error("\x1b[H\x1b[2J" + banner_);
        chat_.speak();
      } else {
        take_key(chat_, key);
      }
    }
  }

  void take_stop_signal() {
    if (read_signal(stop_signals_) == SIGINT) return interrupt(chat_);
    chat_.is_over = true;
  }

  Chat& chat_;
  int stop_signals_;
  const Resizes& resizes_;
  std::string banner_;
  Keyboard keyboard_;
  LiveArea area_;
  Clock::time_point drawn_at_;
  Clock::time_point draw_at_;
  Clock::time_point reconnect_at_;
};

Result<void> begin(Chat& chat, const ChatOptions& options) {
  const auto connection = chat.link.connect();
  if (!connection) return failure(connection.error());
  const auto status = chat.link.call(GetStatus());
  auto editor =
      status.and_then([](const auto& daemon) { return LineEditor::open(daemon.data_folder + "/chat-history"); });
  if (!editor) return failure(editor.error());
  chat.editor = std::move(*editor);

  if (!options.session && !options.latest) {
    // A bad workspace or agent is refused now, and not after the user has written a prompt.
    return chat.choose({.agent = options.agent.value_or("main")});
  }
  const auto id = options.session ? *options.session : latest_session(**connection);
  if (!id) return failure(id.error());
  return update_session(**connection, *id, options).and_then([&] { return chat.attach(*id); });
}

std::string farewell(const Conversation& conversation, const CommonOptions& common) {
  if (conversation.id.empty()) return "";
  const bool goes_on = conversation.is_running() && !common.standalone;
  const auto words = fmt::format("{}To come back: subagentd chat --session {}", goes_on ? "The turn goes on. " : "",
                                 one_line(conversation.id));
  return fmt::format("\n{}\n", paint(Colour::dim, words));
}

}  // namespace
}  // namespace chat

Outcome open_chat(Host& host, const CommonOptions& common, const ChatOptions& options) {
  if (isatty(STDIN_FILENO) == 0 || !can_redraw()) {
    complain("chat needs a terminal that can move its cursor. Elsewhere, use `subagentd run`.");
    return ExitCode::bad_usage;
  }
  const int stop_signals = host.stop_signals();
  const Resizes resizes;
  chat::Chat chat(host, common, options);
  if (auto begun = chat::begin(chat, options); !begun) return failure(begun.error());

  std::error_code ignored;
  const auto& attached = chat.conversation.workspace;
  const auto folder = std::filesystem::canonical(attached == "." ? common.workspace : attached, ignored);
  const auto banner = fmt::format("{} {}\n", paint(Colour::bold, fmt::format("subagentd {}", protocol::version)),
                                  paint(Colour::dim, "in " + one_line(folder.string())));
  chat::submit(chat, text::join(std::vector<std::string_view>(options.prompt.begin(), options.prompt.end()), " "));
  chat::ChatLoop(chat, stop_signals, resizes, banner).run();
  print_error(chat::farewell(chat.conversation, common));
  return ExitCode::success;
}

}  // namespace subagentd::cli
