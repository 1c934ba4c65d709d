#include "cli/agent_tree.hpp"

#include <algorithm>

#include "cli/wording.hpp"
#include "protocol/overloaded.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;
using Node = AgentTree::Node;

constexpr std::size_t kept_text_bytes = 400;
constexpr auto waits_for_user = "waiting for you";

AgentTree::Turn& turn_of(Node& node) { return node.turns.empty() ? node.turns.emplace_back() : node.turns.back(); }

void update(SessionStarted& info, const SessionUpdated& changes) {
  info.agent = changes.agent.value_or(info.agent);
  if (changes.model) info.model = changes.model;
  if (changes.mode) info.mode = changes.mode;
}

std::string running_call(Node& node) {
  const auto& calls = turn_of(node).calls;
  const auto call = std::ranges::find_if(calls.rbegin(), calls.rend(), [](const auto& each) { return !each.status; });
  return call == calls.rend() ? "" : call->title;
}

void finish_call(Node& node, const ToolFinished& finished) {
  auto& calls = turn_of(node).calls;
  const auto call = std::ranges::find(calls.rbegin(), calls.rend(), finished.tool_call_id, &AgentTree::Call::id);
  if (call == calls.rend()) return calls.push_back({finished.tool_call_id, finished.title, finished.status});
  call->status = finished.status;
}

}  // namespace

std::string Node::name() const {
  return info.parent_id ? fmt::format("{}: {}", info.agent, info.title.value_or("")) : info.agent;
}

void AgentTree::apply(const Event& event) {
  auto& node = node_of(event.session_id);
  std::visit(Overloaded{[&](const SessionStarted& started) {
                          node.info = started;
                          if (started.parent_id) node_of(*started.parent_id).children.push_back(&node);
                        },
                        [&](const SessionUpdated& changes) { update(node.info, changes); },
                        [&](const TurnStarted& started) {
                          node.turns.emplace_back();
                          node.last_model = started.model;
                          node.activity.clear();
                        },
                        [&](const MessageDelta& delta) {
                          node.text = text::tail(delta.restart ? delta.text : node.text + delta.text, kept_text_bytes);
                        },
                        [&](const RequestWaiting& waiting) {
                          node.activity = waiting.state == RequestState::sending ? "" : name_of(waiting.state);
                        },
                        [&](const ReasoningDelta&) { node.activity = "thinking"; },
                        [&](const MessageCompleted& message) {
                          node.text.clear();
                          auto& prompt = turn_of(node).prompt;
                          if (message.role == Role::user) prompt += (prompt.empty() ? "" : "\n\n") + message.text;
                        },
                        [&](const ToolStarted& call) {
                          turn_of(node).calls.push_back({call.tool_call_id, call.title});
                          node.activity = call.kind == ToolKind::delegate ? "" : call.title;
                        },
                        [&](const ToolFinished& call) { finish_call(node, call); },
                        [&](const ApprovalRequested&) { node.activity = waits_for_user; },
                        [&](const QuestionAsked&) { node.activity = waits_for_user; },
                        [&](const ApprovalResolved&) { node.activity = running_call(node); },
                        [&](const QuestionAnswered&) { node.activity.clear(); },
                        [&](const TurnFinished& finished) {
                          turn_of(node).result.emplace(finished.result).children.clear();
                          node.activity = ending_text(finished.result);
                          node.text.clear();
                        },
                        [](const auto&) {}},
             event.body);
}

const Node* AgentTree::find(const std::string& session_id) const {
  const auto found = nodes_.find(session_id);
  return found == nodes_.end() ? nullptr : &found->second;
}

std::size_t AgentTree::running_subagents() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(in_order_, [](const Node* node) { return node->number > 0 && node->is_running(); }));
}

Node& AgentTree::node_of(const std::string& session_id) {
  const auto [place, is_new] = nodes_.try_emplace(session_id);
  if (is_new) {
    place->second = {.id = session_id, .number = in_order_.size(), .info = {"agent"}};
    in_order_.push_back(&place->second);
  }
  return place->second;
}

}  // namespace subagentd::cli
