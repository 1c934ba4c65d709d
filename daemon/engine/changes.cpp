#include "engine/changes.hpp"

#include "engine/comparison.hpp"
#include "engine/ledger.hpp"
#include "workspace/versions.hpp"

namespace subagentd {
namespace {

using namespace protocol;

constexpr std::size_t page_bytes = 4 << 20;

}  // namespace

Task<Result<DiffSession::Reply>> diff_changes(Services& services, SessionHandle handle, DiffSession request,
                                              Environment env) {
  Ledger ledger(services, handle);
  const auto loaded = co_await ledger.load_all(env);
  if (!loaded) co_return failure(loaded.error());

  DiffSession::Reply page;
  std::size_t bytes = 0;
  for (auto each = ledger.files().lower_bound(request.cursor.value_or("")); each != ledger.files().end(); ++each) {
    const auto& [path, file] = *each;
    if (bytes > page_bytes) {
      page.next_cursor = path;
      break;
    }
    const auto span = co_await ledger.span_of(path, file);
    if (!span) co_return failure(span.error());
    const auto shown = ledger.place_of(path).shown;
    const bool too_large = file.is_too_large();
    if (span->before == span->after && !too_large) continue;
    const auto compare = [&] {
      return too_large ? fmt::format("Large file {} differs\n", each->first)
                       : diff_versions(shown, span->before, span->after);
    };
    Result<std::string> diff;
    if (!request.paths_only.value_or(false)) diff = co_await loop::offload(compare);
    if (!diff) co_return failure(diff.error());
    bytes += shown.size() + diff->size();
    page.files.push_back({shown, std::move(*diff), !file.entries.empty()});
  }
  co_return page;
}

Task<Result<Comparison>> compare_file(Services& services, SessionHandle handle, std::string path, Environment env) {
  Ledger ledger(services, handle);
  const auto loaded = co_await ledger.load_all(env);
  if (!loaded) co_return failure(loaded.error());
  if (!path.starts_with('/')) path = files::join(handle.tree->workspace().root(), path);
  const auto file = ledger.files().find(path);
  if (file == ledger.files().end()) co_return ledger.no_change_to(path);
  if (file->second.is_too_large()) co_return failure(ErrorCode::too_large, "{} is too large to show.", path);
  const auto span = co_await ledger.span_of(path, file->second);
  if (!span) co_return failure(span.error());
  const auto content = [](const Ledger::Version& version) { return version ? std::string_view(version->content) : ""; };
  co_return comparison_of(path, content(span->before), content(span->after));
}

}  // namespace subagentd
