// The part of Workspaces that shows, gives and takes back trust.

#include <algorithm>

#include "engine/workspaces.hpp"
#include "protocol/json/codec.hpp"
#include "store/consents.hpp"

namespace subagentd {
namespace {

using namespace protocol;

TrustReport report_of(const Scope& scope) {
  return {scope.trust.waiting(),
          scope.trust.trusted(),
          {scope.remembered.begin(), scope.remembered.end()},
          fmt::format("{:016x}", stable_hash(encode(scope.trust.waiting()).text))};
}

}  // namespace

Task<Result<TrustReport>> Workspaces::handle(ListGrants request, Environment env) {
  const auto scope = co_await load(request.workspace, env);
  co_return scope.map([](const auto& loaded) { return report_of(*loaded); });
}

Task<Result<TrustReport>> Workspaces::handle(TrustWorkspace request, Environment env) {
  const auto scope = co_await load(request.workspace, env);
  if (!scope) co_return failure(scope.error());
  const auto report = report_of(**scope);
  if (request.digest && *request.digest != report.digest) {
    co_return failure(ErrorCode::conflict,
                      "The workspace's files have changed since their grants were shown. Nothing was trusted.");
  }
  std::vector<std::string> keys;
  for (const auto* grants : {&report.waiting, &report.trusted})
    std::ranges::transform(*grants, std::back_inserter(keys), Trust::key_of);
  const auto stored = co_await Consents(services_.store, (*scope)->workspace.root()).set_grants(std::move(keys));
  if (!stored) co_return failure(stored.error());
  ListGrants now{{request.workspace}};
  co_return co_await handle(std::move(now), env);
}

Task<Result<TrustReport>> Workspaces::handle(DistrustWorkspace request, Environment env) {
  // Not through `load`: trust can be taken back even while the settings are broken.
  const auto open = [&] { return Workspace::open(request.workspace); };
  const auto workspace = co_await loop::offload(open);
  if (!workspace) co_return failure(workspace.error());
  const auto cleared = co_await Consents(services_.store, workspace->root()).clear();
  if (!cleared) co_return failure(cleared.error());
  services_.mcp.retire_those_of(workspace->root());
  const auto scope = co_await load(request.workspace, env);
  co_return scope ? report_of(**scope) : TrustReport();
}

}  // namespace subagentd
