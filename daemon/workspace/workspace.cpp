#include "workspace/workspace.hpp"

#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd {

Result<Workspace> Workspace::open(const std::string& path) {
  const auto refuse = [&](std::string_view why) {
    return failure(ErrorCode::bad_workspace, "The workspace \"{}\" {}.", text::summary(path, 300), why);
  };
  if (!path.starts_with('/')) return refuse("is not an absolute path");
  auto root = files::resolve(path);
  if (!root) return failure(ErrorCode::bad_workspace, "Bad workspace. {}", root.error().message);
  const auto kind = files::status(*root).kind;
  if (kind == files::Kind::missing) return refuse("does not exist");
  if (kind != files::Kind::folder) return refuse("is not a folder");
  return Workspace(std::move(*root));
}

Result<Place> Workspace::locate(std::string_view path, std::string_view home) const {
  const auto spelling = path.starts_with('/')    ? std::string(path)
                        : path.starts_with("~/") ? files::join(home, path.substr(2))
                                                 : files::join(root_, path);
  const auto absolute = files::resolve(spelling);
  if (!absolute) return failure(absolute.error());
  return Place{*absolute, std::string(show(*absolute)), std::string(show(spelling)),
               files::is_within(*absolute, root_)};
}

std::string_view Workspace::show(std::string_view absolute) const {
  if (!files::is_within(absolute, root_)) return absolute;
  absolute.remove_prefix(root_.size());
  if (absolute.starts_with('/')) absolute.remove_prefix(1);
  return absolute.empty() ? "." : absolute;
}

}  // namespace subagentd
