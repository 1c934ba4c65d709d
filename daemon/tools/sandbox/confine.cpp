#include "tools/sandbox/confine.hpp"

#include "permission/sensitive_paths.hpp"
#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "platform/sandbox.hpp"
#include "protocol/text.hpp"
#include "tools/sandbox/survey.hpp"
#include "tools/sandbox/variables.hpp"
#include "workspace/index_copy.hpp"

namespace subagentd::tools {
namespace {

using sandbox::View;

/// A comment in most of the formats that hold secrets, so a program that loads the file carries on without them.
constexpr std::string_view stand_in_text = "# The sandbox hides this file.\n";

std::string resolved(const std::string& path) { return files::resolve(path).value_or(path); }

/// Where the path in a file of git's leads, from `folder`.
std::optional<std::string> git_pointer(const std::string& folder, std::string_view name, std::string_view prefix) {
  const auto content = files::read(files::join(folder, name), PATH_MAX);
  if (!content || !content->starts_with(prefix)) return std::nullopt;
  const auto path = text::trim(std::string_view(*content).substr(prefix.size()));
  auto target = resolved(path.starts_with('/') ? std::string(path) : files::join(folder, path));
  if (files::status(files::join(target, "HEAD")).kind != files::Kind::file) return std::nullopt;
  return target;
}

void add_repository(View& view, const Git& git, const Findings& found, const std::string& own_folder) {
  const auto top = locations::repository_top(git.folder());
  if (!top) return;
  // A worktree or a submodule has its repository elsewhere.
  const auto elsewhere = git_pointer(*top, ".git", "gitdir:");
  const auto own = elsewhere.value_or(files::join(*top, ".git"));
  const auto common = git_pointer(own, "commondir", "").value_or(own);
  if (elsewhere) {
    view.reveal(own);
    view.reveal(common);
  }
  // Git LFS stores a file in order to tell whether it has changed, so even `git status` writes here.
  view.replace(resolved(files::join(common, "lfs")));
  // A tracked file that is hidden would seem to have been changed.
  const auto index = resolved(files::join(own, "index"));
  if (const auto copy = index_assuming_unchanged(git, index, found.refused, own_folder)) view.substitute(index, *copy);
}

void add_toolchains(View& view, const Environment& env) {
  for (const auto* variable : {"PATH", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    for (auto rest = env[variable]; !rest.empty();) {
      const auto folder = text::take_until(rest, ':');
      if (folder.starts_with('/')) view.show(std::string(folder));
    }
  }
}

void add_home(View& view, const Environment& env) {
  const auto home = locations::home(env);
  view.show(home);
  for (const auto secret : permission::secrets_in_home()) {
    constexpr std::string_view config = ".config/";
    std::vector places{files::join(home, secret)};
    if (secret.starts_with(config) && env["XDG_CONFIG_HOME"].starts_with('/')) {
      places.push_back(files::join(env["XDG_CONFIG_HOME"], secret.substr(config.size())));
    }
    for (const auto& place : places) {
      if (access(place.c_str(), F_OK) == 0) view.hide(resolved(place));
    }
  }
}

void add_findings(View& view, const Findings& found) {
  for (const auto& path : found.protected_paths) view.freeze(resolved(path));
  for (const auto& path : found.refused) {
    // A link to a folder, such as a virtualenv named .env, is no secret.
    const auto target = resolved(path);
    if (target == path || files::status(target).kind == files::Kind::file) view.hide(target);
  }
}

void reserve_protected_paths(View& view, const std::string& workspace, const std::string& home) {
  const auto reserve = [&](const std::string& folder, std::span<const std::string_view> paths) {
    for (const auto path : paths) {
      // A placeholder that `ls` and `*.json` find would mislead every command.
      if (path.starts_with('.')) view.reserve(resolved(files::join(folder, path)));
    }
  };
  reserve(workspace, permission::protected_in_project());
  if (!files::is_within(home, workspace)) return;
  reserve(home, permission::protected_in_project());
  reserve(home, permission::protected_in_home());
}

Result<View> view_for(const Command& command, const permission::Confinement& bounds,
                      const permission::ReadFilter& may_read) {
  const auto& workspace = command.folder;
  auto view = sandbox::view_of_machine(command.env);
  add_home(view, command.env);
  add_toolchains(view, command.env);
  for (const auto& path : bounds.readable) view.reveal(resolved(path));
  for (const auto& spelling : bounds.hidden) {
    const auto path = resolved(spelling);
    view.hide(path);
    if (files::is_within(path, workspace)) view.reserve(path);
  }
  // In a folder that is closed to us no placeholder can be made, yet its owner's command could open it.
  if (bounds.may_write_workspace && access(workspace.c_str(), W_OK) == 0) {
    view.allow_writing(workspace);
    reserve_protected_paths(view, workspace, resolved(locations::home(command.env)));
    for (const auto& path : bounds.unsaved) view.freeze(path);
  } else {
    view.reveal(workspace);
  }
  if (!bounds.origin.empty()) {
    const auto found = survey(bounds.origin, may_read);
    if (!found) return failure(found.error());
    view.reveal(bounds.origin);
    add_findings(view, *found);
  }
  const auto found = survey(workspace, may_read);
  if (!found) return failure(found.error());
  add_findings(view, *found);
  add_repository(view, Git(workspace, command.env), *found, resolved(bounds.cache_folder));
  return view;
}

Result<void> make_stand_in(const std::string& path) {
  const auto exists = [&] { return files::status(path).kind == files::Kind::file; };
  if (exists()) return {};
  const auto made = files::replace(path, stand_in_text);
  // Another command may be making it at the same moment.
  if (!made && !exists()) return failure(made.error());
  return {};
}

}  // namespace

Result<keeper::Order> confine(Command command, const permission::Confinement& bounds,
                              const permission::ReadFilter& may_read) {
  if (command.folder == "/") return failure(ErrorCode::bad_workspace, "The workspace is the whole machine.");
  const auto own_folder = resolved(bounds.cache_folder);
  const auto caches = bounds.may_write_workspace ? files::join(own_folder, "tools") : "/tmp";
  const auto stand_in = files::join(own_folder, "hidden");
  const auto shelf = files::join(own_folder, "placeholders");
  auto view =
      files::make_private_folder(shelf)
          .and_then([&] { return bounds.may_write_workspace ? files::make_private_folder(caches) : Result<void>(); })
          .and_then([&] { return make_stand_in(stand_in); })
          .and_then([&] { return view_for(command, bounds, may_read); });
  if (!view) return failure(view.error());
  if (bounds.may_write_workspace) view->allow_writing(caches);
  command.env = sandbox_variables(command.env, caches, bounds.may_use_network);
  const auto network = bounds.may_use_network ? sandbox::Network::shared : sandbox::Network::none;
  // What may not write is known to be harmless, and none of those programs needs more.
  const auto fittings = bounds.may_write_workspace ? sandbox::Fittings::usual : sandbox::Fittings::bare;
  auto order = sandbox::confine(command, view->mounts(stand_in), network, fittings);
  order.preparation.placeholders.shelf = shelf;
  return order;
}

}  // namespace subagentd::tools
