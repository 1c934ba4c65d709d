#include "engine/call_plan.hpp"

#include <algorithm>

#include "engine/links_met.hpp"
#include "platform/locations.hpp"
#include "tools/bash.hpp"

namespace subagentd {
namespace {

void add_links(CallPlan& plan, const permission::FileUse& use, const std::optional<std::vector<Place>>& places) {
  if (!places) {
    plan.files.push_back({.written = fmt::format("that {} leads to", use.glob.empty() ? use.path.text : use.glob)});
    return;
  }
  for (const auto& place : *places)
    plan.files.push_back({.written = place.spelling, .place = place, .is_behind_link = true});
}

void analyse_command(CallPlan& plan, const std::string& command, const Workspace& workspace, const Scope& scope) {
  auto script = permission::analyse(command, [&](std::string_view text) {
    return tools::read_syntax(text, scope.workspace.root(), scope.command_env);
  });
  plan.invocations = std::move(script.invocations);
  std::size_t folders_searched = 0;
  for (const auto* uses : {&script.reads, &script.writes}) {
    for (const auto& use : *uses) {
      CallPlan::File file{use.path.text, std::nullopt, uses == &script.writes, use.recursive};
      if (use.path.known) {
        if (auto place = workspace.locate(use.path.text, locations::home(scope.env))) file.place = std::move(*place);
      }
      plan.files.push_back(file);
      if (file.place) add_links(plan, use, links_met(use, *file.place, workspace, folders_searched));
    }
  }
}

}  // namespace

bool CallPlan::may_change_files() const {
  return tool->changes() || std::ranges::any_of(files, &File::is_write) ||
         !std::ranges::all_of(invocations, &permission::Invocation::harmless);
}

bool CallPlan::runs(std::string_view program) const {
  return std::ranges::any_of(invocations, [&](const permission::Invocation& each) {
    return !each.words.empty() && files::name_of(each.words[0].text) == program;
  });
}

protocol::ApprovalRequested CallPlan::approval_request() const {
  protocol::ApprovalRequested request{.tool = std::string(tool->spec.name),
                                      .title = call->title(place.value_or(Place())),
                                      .command = call->command_line(),
                                      .subject = subject};
  if (tool->mcp) request.command = std::exchange(request.subject, tool->mcp->consent);
  if (place) request.path = place->absolute;
  if (is_command && call->escape() == permission::Escape::network) request.beyond = protocol::Beyond::network;
  if (is_command && !is_sandboxed()) request.beyond = protocol::Beyond::no_sandbox;
  return request;
}

Task<Result<CallPlan>> CallPlan::make(const tools::Tool& tool, Json arguments, const Workspace& workspace,
                                      const Scope& scope) {
  auto call = tool.parse(arguments);
  if (!call)
    co_return failure(ErrorCode::invalid_params, "Bad arguments for {}: {}", tool.spec.name, call.error().message);
  CallPlan plan{&tool, std::move(*call)};
  plan.subject = plan.call->subject();

  if (const auto path = plan.call->target_path()) {
    const auto locate = [&] { return workspace.locate(*path, locations::home(scope.env)); };
    auto place = co_await loop::offload(locate);
    if (!place) co_return failure(place.error());
    plan.place = std::move(*place);
  }
  if (const auto command = plan.call->command_line()) {
    const auto analyse = [&] {
      analyse_command(plan, *command, workspace, scope);
      return true;
    };
    plan.is_command = co_await loop::offload(analyse);
    if (scope.settings.sandbox.enabled) {
      const auto usable = co_await tools::check_sandbox();
      if (!usable) plan.no_sandbox = usable.error().message;
    } else {
      plan.no_sandbox = "The settings turn the sandbox off.";
    }
  }
  co_return plan;
}

}  // namespace subagentd
