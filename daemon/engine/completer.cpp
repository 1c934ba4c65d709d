#include "engine/completer.hpp"

#include <algorithm>

#include "platform/files.hpp"
#include "platform/process.hpp"
#include "protocol/text.hpp"
#include "tools/ripgrep.hpp"

namespace subagentd {
namespace {

using namespace protocol;
using namespace std::chrono_literals;

constexpr std::size_t max_items = 50;
constexpr std::size_t max_listing_bytes = 16 << 20;
constexpr std::size_t longest_description = 160;
constexpr auto listing_patience = 2s;
constexpr auto listing_lifetime = 5s;

enum class Fit : std::uint8_t { start, within_name, within_path, scattered, none };

/// `wanted` is in lower case.
Fit fit_of(std::string_view candidate, std::string_view wanted) {
  const auto path = text::lower(candidate);
  const auto name = files::name_of(path);
  if (path.starts_with(wanted) || name.starts_with(wanted)) return Fit::start;
  if (name.find(wanted) != std::string_view::npos) return Fit::within_name;
  if (path.find(wanted) != std::string::npos) return Fit::within_path;
  for (const char each : path) {
    if (wanted.starts_with(each)) wanted.remove_prefix(1);
  }
  return wanted.empty() ? Fit::scattered : Fit::none;
}

/// Keeps the candidates that fit what was typed. They must outlive it.
class Shortlist {
 public:
  explicit Shortlist(const mentions::Partial& partial) : partial_(partial), wanted_(text::lower(partial.name)) {}

  void offer(std::string_view name, std::string_view description = "") {
    const auto fit = fit_of(name, wanted_);
    if (fit != Fit::none) entries_.push_back({fit, name.starts_with('.'), name.size(), name, description});
  }

  CompletePrompt::Reply best(CompletionKind kind) {
    const auto kept = std::span(entries_).first(std::min(entries_.size(), max_items));
    std::ranges::partial_sort(entries_, entries_.begin() + std::ssize(kept));
    CompletePrompt::Reply reply{std::string(partial_.typed)};
    for (const auto& entry : kept) {
      auto& item = reply.items.emplace_back(Completion{kind, fmt::format("{}{}", partial_.sigil, entry.name)});
      if (!entry.description.empty()) item.description = text::summary(entry.description, longest_description);
    }
    return reply;
  }

 private:
  struct Entry {
    Fit fit;
    bool is_hidden;
    std::size_t length;
    std::string_view name;
    std::string_view description;
    auto operator<=>(const Entry&) const = default;
  };

  const mentions::Partial& partial_;
  std::string wanted_;
  std::vector<Entry> entries_;
};

}  // namespace

Task<CompletePrompt::Reply> Completer::complete(const Scope& scope, mentions::Partial partial) {
  Shortlist shortlist(partial);
  if (partial.sigil == '@') {
    for (const auto& agent : scope.catalog->agents()) {
      if (agent->user_invocable && agent->mode != AgentMode::primary) shortlist.offer(agent->name, agent->description);
    }
    co_return shortlist.best(CompletionKind::agent);
  }
  if (partial.sigil == '/') {
    for (const auto& file : scope.catalog->prompts()) shortlist.offer(file->name, file->description);
    co_return shortlist.best(CompletionKind::prompt);
  }

  const auto alone = co_await one_at_a_time_.enter(std::stop_token());
  expiry_.cancel();
  if (listed_workspace_ != scope.workspace.root()) co_await list_files(scope);
  const auto rank = [&] {
    for (std::string_view rest = paths_; !rest.empty();) {
      const auto path = text::take_until(rest, '\0');
      if (mentions::can_name_file(path)) shortlist.offer(path);
    }
    return shortlist.best(CompletionKind::file);
  };
  auto reply = co_await loop::offload(rank);
  expiry_.start(listing_lifetime, [this] {
    listed_workspace_.clear();
    std::string().swap(paths_);
  });
  co_return reply;
}

Task<> Completer::list_files(const Scope& scope) {
  paths_.clear();
  listed_workspace_ = scope.workspace.root();
  const auto command = tools::ripgrep({"--files"}, listed_workspace_, scope.workspace, scope.command_env);
  const auto process = Process::start(command, Process::Errors::apart);
  if (!process) co_return;
  std::stop_source too_slow;
  loop::Timer timer;
  timer.start(listing_patience, [&] { too_slow.request_stop(); });
  while (paths_.size() < max_listing_bytes) {
    const auto bytes = co_await (*process)->read(too_slow.get_token());
    if (bytes.empty()) break;
    paths_ += bytes;
  }
  paths_.resize(paths_.rfind('\0') + 1);
}

}  // namespace subagentd
