// status --watch.

#include <poll.h>
#include <unistd.h>

#include "cli/connection.hpp"
#include "cli/keyboard.hpp"
#include "cli/signals.hpp"
#include "cli/terminal.hpp"
#include "cli/tree_rows.hpp"
#include "cli/wording.hpp"
#include "protocol/messages/watch_methods.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr std::size_t shown_asks = 5;

std::string activity_of(const WorkingSession& session) {
  switch (session.state) {
    case WorkState::tool: return session.tool_title.value_or("");
    case WorkState::model: return "waiting for the model";
    case WorkState::user: return "waiting for you";
    case WorkState::subagents: return "";
    default: return std::string(name_of(session.state));
  }
}

Lines session_lines(const WorkingTree& tree, std::size_t room, std::size_t columns) {
  std::map<std::string, AgentTree::Node> nodes;
  for (const auto& session : tree.sessions) {
    auto& node = nodes[session.session_id];
    node.info = {.agent = session.parent_id ? session.agent : fmt::format("{}: {}", session.agent, session.title),
                 .parent_id = session.parent_id,
                 .title = session.title};
    node.activity = activity_of(session);
    if (session.parent_id) nodes[*session.parent_id].children.push_back(&node);
  }
  return lines_of(rows_of(nodes[tree.sessions.at(0).session_id]), room, {columns});
}

Frame frame_of(const Overview& overview) {
  const auto screen = screen_size();
  Lines lines;
  const auto add = [&](Colour colour, const std::string& text) {
    lines.push_back(paint(colour, fit(text, screen.columns - 1)));
  };
  std::size_t agents = 0;
  std::size_t asks = 0;
  for (const auto& tree : overview.trees) {
    agents += tree.sessions.size();
    asks += tree.pending.size();
  }
  add(Colour::bold,
      agents == 0 ? "Nothing is running."
                  : fmt::format("sessions {} · agents {} · waiting for you {}", overview.trees.size(), agents, asks));
  for (const auto& queue : overview.queues) {
    add(queue.throttled > 0 ? Colour::yellow : Colour::dim,
        fmt::format("{}: {} in flight, {} queued, {} throttled", queue.provider, queue.in_flight, queue.queued,
                    queue.throttled));
  }

  // What waits for the user comes first, so that a full screen cannot hide it.
  if (asks > 0) lines.emplace_back();
  std::size_t listed = 0;
  for (const auto& tree : overview.trees) {
    for (const auto& ask : tree.pending) {
      if (++listed > shown_asks) break;
      add(Colour::yellow,
          fmt::format("{}  {} asks: {}", tree.sessions.at(0).session_id, path_text(ask.agent_path), ask.title));
    }
  }
  if (asks > shown_asks) add(Colour::yellow, fmt::format("and {} more", asks - shown_asks));
  if (asks > 0) add(Colour::dim, "To answer: subagentd chat --session SESSION");

  const auto rows = std::max<std::size_t>(screen.rows, 4) - 2;
  auto trees_left = overview.trees.size();
  for (const auto& tree : overview.trees) {
    const auto share = (rows - std::min(rows, lines.size())) / trees_left--;
    lines.emplace_back();
    add(Colour::dim, fmt::format("{} · {} · {} · {}", tree.sessions.at(0).session_id, age_text(tree.started_ms),
                                 usage_text(tree.usage), tree.workspace));
    std::ranges::move(session_lines(tree, std::max<std::size_t>(share, 4) - 3, screen.columns),
                      std::back_inserter(lines));
  }
  if (lines.size() > rows) {
    lines.resize(rows);
    add(Colour::dim, "and more than fits; --json gives it all");
  }
  return {std::move(lines)};
}

/// False if the user wants to leave.
bool take_keys(Keyboard& keyboard, LiveArea& area) {
  std::vector<Key> pressed;
  if (!keyboard.read(pressed)) return false;
  for (const auto& key : pressed) {
    if (key == keys::interrupt || key.bytes == "q") return false;
    if (key != keys::suspend) continue;
    area.erase();
    keyboard.suspend();
  }
  return true;
}

}  // namespace

Outcome watch_daemon(Host& host, const CommonOptions& common) {
  const int stop_signals = host.stop_signals();
  const Resizes resizes;
  const auto connection = Connection::open(host, common);
  if (!connection) return failure(connection.error());

  const bool draws = !common.json && isatty(STDOUT_FILENO) != 0 && can_redraw();
  Result<std::optional<Overview>> shown;
  (*connection)->listen([&](const rpc::Envelope& message) {
    if (message.method != Overview::method || !shown) return;
    if (draws) {
      shown = decode<Overview>(message.params, UnknownFields::ignore);
    } else if (auto printed = print(message.params.dump() + '\n'); !printed) {
      shown = failure(printed.error());
    }
  });
  if (auto watching = (*connection)->call(WatchDaemon()); !watching) return failure(watching.error());

  LiveArea area;
  std::optional<Keyboard> keyboard;  // An echoed key would move the cursor from under the area.
  if (draws && isatty(STDIN_FILENO) != 0) keyboard.emplace();
  while (shown) {
    if (*shown) area.draw(frame_of(**shown));
    const bool spins = *shown && !(*shown)->trees.empty();
    // Standard output is there for its hang-up alone, as when `head` has had enough.
    std::array<pollfd, 5> inputs{{{(*connection)->descriptor(), POLLIN},
                                  {stop_signals, POLLIN},
                                  {STDOUT_FILENO, 0},
                                  {resizes.descriptor(), POLLIN},
                                  {keyboard ? STDIN_FILENO : -1, POLLIN}}};
    poll(inputs.data(), inputs.size(), spins ? static_cast<int>(frame_time.count()) : -1);
    if (inputs[1].revents != 0 || inputs[2].revents != 0) return ExitCode::success;
    if (inputs[3].revents != 0) read_signal(resizes.descriptor());
    if (inputs[4].revents != 0 && !take_keys(*keyboard, area)) return ExitCode::success;
    if (inputs[0].revents == 0) continue;
    if (auto received = (*connection)->receive(); !received) shown = failure(received.error());
  }
  area.erase();
  return failure(shown.error());
}

}  // namespace subagentd::cli
