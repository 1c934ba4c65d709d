#include "tools/file_change.hpp"

#include <map>

#include "base/sync.hpp"

namespace subagentd::tools {
namespace {

/// Agents take turns, so only a program that keeps rewriting the file can use these up.
constexpr int max_attempts = 3;

/// Calls that change one file go one at a time, so that none plans from what another is about to replace.
std::shared_ptr<Gate> gate_of(const std::string& path) {
  static std::map<std::string, std::weak_ptr<Gate>> gates;
  if (auto gate = gates[path].lock()) return gate;
  const auto forget = [path](Gate* gate) {
    const std::unique_ptr<Gate> owned(gate);
    gates.erase(path);
  };
  std::shared_ptr<Gate> gate(std::make_unique<Gate>(1).release(), forget);
  gates[path] = gate;
  return gate;
}

}  // namespace

Task<Result<std::optional<Preview>>> FileChange::preview(const Context& context) {
  auto change = co_await plan(context);
  if (!change) co_return failure(change.error());
  previewed_ = std::move(change->before);
  co_return Preview{std::move(change->diff), previewed_->content.value_or(""), std::move(change->after)};
}

Task<Result<Outcome>> FileChange::run(const Context& context) {
  const auto& place = context.place;
  const auto gate = gate_of(place.absolute);
  const auto permit = co_await gate->enter(context.stop);
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    if (context.stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled. Nothing was written.");
    auto change = co_await plan(context);
    if (!change) co_return failure(change.error());
    Result<std::string> version = change->before.version;
    if (!change->is_empty()) {
      const auto recorded = co_await context.host.journal(place, *change);
      if (!recorded) co_return failure(recorded.error());
      const auto make = [&] { return change_file(place, change->before.content, {.content = change->after}); };
      version = co_await loop::offload(make);
    }
    if (version) co_return outcome_of(std::move(*change), std::move(*version), context);
    if (version.error().code != ErrorCode::conflict) co_return failure(version.error());
  }
  co_return failure(ErrorCode::conflict, "Nothing was written: another program keeps changing {}.", place.shown);
}

Outcome FileChange::outcome_of(Change change, std::string new_version, const Context& context) const {
  const auto& place = context.place;
  Outcome outcome{.output = fmt::format("{} already had that content.", place.shown)};
  if (!change.is_empty()) {
    outcome.output = fmt::format("{} {}.", change.before.content ? "Changed" : "Created", place.shown);
    if (!remark_.empty()) outcome.output += " " + remark_;
    outcome.changed_file = place.shown;
    outcome.diff = std::move(change.diff);
  }
  // An edit does not show the model what others changed meanwhile.
  const auto seen = context.host.version_seen(place.absolute);
  if (replaces_whole_file() || !seen || seen == change.before.version) {
    outcome.saw = protocol::Sighting{place.absolute, std::move(new_version)};
  }
  return outcome;
}

Task<Result<Change>> FileChange::plan(const Context& context) {
  const auto& place = context.place;
  const auto seen = context.host.version_seen(place.absolute);
  const bool may_read = context.may_read.allows && context.may_read.allows(place.shown);
  std::optional<std::string> unexpected_version;
  const Rewrite checked = [&](const FileState& current) -> Result<std::string> {
    const auto changed = [&](std::string_view when) {
      unexpected_version = current.version;
      return failure(ErrorCode::conflict, "{}", when);
    };
    if (previewed_ && previewed_->content != current.content) return changed("while it waited for approval");
    auto after = rewrite(current.content, may_read ? Quoting::allowed : Quoting::forbidden);
    if (!after) return failure(after.error());
    const bool has_unseen_change = seen && seen != current.version && current.content;
    if (has_unseen_change && replaces_whole_file() && after->bytes != current.content) {
      return changed("since you last read it");
    }
    remark_ = std::move(after->remark);
    return std::move(after->bytes);
  };
  const auto job = [&] { return plan_change(place, checked); };
  auto change = co_await loop::offload(job);
  if (!unexpected_version) co_return change;
  co_return failure(ErrorCode::conflict, "Nothing was written: {} was changed by {} {}. Read it again, then retry.",
                    place.shown, context.host.author_of(place.absolute, *unexpected_version), change.error().message);
}

}  // namespace subagentd::tools
