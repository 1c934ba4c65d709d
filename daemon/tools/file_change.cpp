#include "tools/file_change.hpp"

#include "base/loop.hpp"

namespace subagentd::tools {

Task<Result<std::optional<std::string>>> FileChange::preview(const Context& context) {
  auto change = co_await perform(plan_change, context);
  if (!change) co_return failure(change.error());
  previewed_ = std::move(change->before);
  co_return std::move(change->diff);
}

Task<Result<Outcome>> FileChange::run(const Context& context) {
  const auto& place = context.place;
  const auto seen = context.host.version_seen(place.absolute);
  auto change = co_await perform(make_change, context);
  if (!change) co_return failure(change.error());

  Outcome outcome{.output = fmt::format("{} already had that content.", place.shown)};
  if (!change->is_empty()) {
    outcome.output = fmt::format("{} {}.", change->before.content ? "Changed" : "Created", place.shown);
    outcome.changed_file = place.shown;
    outcome.diff = std::move(change->diff);
  }
  // An edit does not show the model what others changed meanwhile.
  if (replaces_whole_file() || !seen || seen == change->before.version) {
    outcome.saw = protocol::Sighting{place.absolute, change->new_version};
  }
  co_return outcome;
}

Task<Result<Change>> FileChange::perform(Operation operation, const Context& context) const {
  const auto& place = context.place;
  const auto seen = context.host.version_seen(place.absolute);
  std::optional<std::string> unexpected_version;
  const Rewrite checked = [&](const FileState& current) -> Result<std::string> {
    const bool voids_approval = previewed_ && previewed_->content != current.content;
    const bool loses_work = replaces_whole_file() && current.content && seen && seen != current.version;
    if (!voids_approval && !loses_work) return rewrite(current.content);
    unexpected_version = current.version;
    return failure(ErrorCode::conflict, "{}",
                   voids_approval ? "while it waited for approval" : "since you last read it");
  };
  const auto job = [&] { return operation(place, checked); };
  auto change = co_await loop::offload(job);
  if (!unexpected_version) co_return change;
  co_return failure(ErrorCode::conflict, "Nothing was written: {} was changed by {} {}. Read it again, then retry.",
                    place.shown, context.host.author_of(place.absolute, *unexpected_version), change.error().message);
}

}  // namespace subagentd::tools
