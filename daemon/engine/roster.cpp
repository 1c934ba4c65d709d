#include "engine/roster.hpp"

#include <algorithm>

#include "engine/authority.hpp"
#include "engine/mentions.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using protocol::AgentMode;
using protocol::AgentScope;

constexpr std::size_t max_roster_bytes = 14'000;
constexpr std::size_t max_entry_bytes = 1500;
constexpr std::size_t entry_overhead_bytes = 40;
constexpr std::size_t least_useful_description = 24;
constexpr std::size_t max_found = 10;

bool lists(const Agent& caller, const Agent& agent) {
  return caller.agents && std::ranges::any_of(*caller.agents, [&](const auto& name) {
           return text::same_ignoring_case(name, agent.name);
         });
}

/// Why the caller can never start this agent, if it cannot.
std::optional<std::string_view> bar_to(const Agent& caller, const Agent& agent) {
  if (agent.mode == AgentMode::primary) return "is a primary agent, and cannot be a subagent";
  if (lists(caller, agent)) return std::nullopt;
  if (caller.agents) return "is not in your `agents` list";
  if (!agent.model_invocable) return "can be started only by the user";
  return std::nullopt;
}

std::vector<const Agent*> callable_by(const Turn& turn) {
  const auto authority = Authority::of(turn);
  std::vector<const Agent*> callable;
  for (const auto& agent : turn.scope->catalog->agents()) {
    if (bar_to(turn.agent, *agent)) continue;
    if (authority.judge({"task", permission::Effect::none, agent->name}).decision != permission::Decision::deny)
      callable.push_back(agent.get());
  }
  return callable;
}

std::string about(const Agent& agent) {
  auto text = agent.description;
  const auto add_list = [&](std::string_view label, const std::vector<std::string>& items) {
    if (!items.empty())
      text +=
          fmt::format(" {}: {}.", label, text::join(std::vector<std::string_view>(items.begin(), items.end()), "; "));
  };
  add_list("When to use", agent.when_to_use);
  add_list("When NOT to use", agent.when_not_to_use);
  return text::replace_all(text, "\n", " ");
}

std::string entry_of(const Agent& agent, std::size_t description_bytes) {
  auto entry = "\n- " + agent.name;
  if (agent.strict) entry += " (only if the user names it)";
  if (description_bytes < least_useful_description) return entry;
  const auto description = text::summary(about(agent), description_bytes);
  return description.empty() ? entry : entry + ": " + description;
}

/// Stops as soon as they are too long.
std::string entries_of(const std::vector<const Agent*>& agents, std::size_t description_bytes) {
  std::string entries;
  for (const auto* agent : agents) {
    if (entries.size() > max_roster_bytes) break;
    entries += entry_of(*agent, agent->scope == AgentScope::built_in ? max_entry_bytes : description_bytes);
  }
  return entries;
}

}  // namespace

Result<const Agent*> agent_for_task(const Turn& caller, const std::optional<std::string>& name) {
  const auto choices = [&] {
    std::vector<std::string_view> names;
    for (const auto* agent : callable_by(caller)) names.emplace_back(agent->name);
    return text::suggest(name.value_or(""), names);
  };
  if (!name && caller.agent.agents)
    return failure(ErrorCode::denied, "Denied: you must name an agent of your `agents` list. {}", choices());
  auto agent = caller.scope->find_agent(name.value_or("general"));
  if (!agent)
    return failure(ErrorCode::not_found, "There is no agent \"{}\". {}", text::summary(name.value_or("general"), 80),
                   choices());
  if (const auto bar = bar_to(caller.agent, **agent))
    return failure(ErrorCode::denied, "Denied: {} {}.", (*agent)->name, *bar);
  if ((*agent)->strict && !user_has_named(caller, **agent)) {
    return failure(ErrorCode::denied, "Denied: {} is strict, and runs only when the user names it.", (*agent)->name);
  }
  return agent;
}

bool user_has_named(const Turn& turn, const Agent& agent, std::string_view prefix) {
  if (const auto* file = turn.scope->prompt_file; file != nullptr && mentions::names(file->body, agent.name, prefix))
    return true;
  for (const auto* session = &turn.session; session != nullptr && session->turn; session = session->parent) {
    if (mentions::names(session->turn->user_text, agent.name, prefix)) return true;
    if (session == turn.scope->prompted) break;
  }
  return false;
}

std::string roster_of(const Turn& turn) {
  auto agents = callable_by(turn);
  std::ranges::stable_partition(agents, [](const Agent* agent) { return agent->scope == AgentScope::built_in; });
  auto entries = entries_of(agents, max_entry_bytes);
  if (entries.size() <= max_roster_bytes) return "Agents for `task`:" + entries;

  for (auto bytes = std::min(max_roster_bytes / agents.size() * 2, max_entry_bytes); entries.size() > max_roster_bytes;
       bytes = bytes * 3 / 4) {
    entries = entries_of(agents, bytes);
    if (bytes < least_useful_description) break;
  }
  if (entries.size() > max_roster_bytes) entries.resize(entries.rfind('\n', max_roster_bytes));
  return fmt::format(
      "Agents for `task`. There are {}, too many to describe here, so look for the best with `find_agent`:{}",
      agents.size(), entries);
}

bool roster_fits(const Catalog& catalog) {
  std::size_t bytes = 0;
  for (const auto& agent : catalog.agents()) {
    const bool has_lists = !agent->when_to_use.empty() || !agent->when_not_to_use.empty();
    bytes += agent->name.size() +
             std::min(has_lists ? about(*agent).size() : agent->description.size(), max_entry_bytes) +
             entry_overhead_bytes;
    if (bytes > max_roster_bytes) return false;
  }
  return true;
}

std::string search_roster(const Turn& turn, std::string_view query) {
  const auto words = text::lower(text::head(query, 200));
  std::vector<std::pair<int, const Agent*>> scored;
  for (const auto* agent : callable_by(turn)) {
    const auto name = text::lower(agent->name);
    const auto description = text::lower(about(*agent));
    int score = name == words ? 100 : 0;
    for (std::string_view rest = words; !rest.empty();) {
      const auto word = text::take_until(rest, ' ');
      if (word.empty()) continue;
      score += (name.find(word) != std::string::npos ? 3 : 0) + (description.find(word) != std::string::npos ? 1 : 0);
    }
    if (score > 0) scored.emplace_back(-score, agent);
  }
  std::ranges::stable_sort(scored, {}, &std::pair<int, const Agent*>::first);
  std::string found = scored.empty() ? "No agent matches. Try other words." : "The best matches:";
  for (const auto& [score, agent] : std::span(scored).first(std::min(scored.size(), max_found)))
    found += entry_of(*agent, max_entry_bytes);
  return found;
}

}  // namespace subagentd
