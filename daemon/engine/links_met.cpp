#include "engine/links_met.hpp"

#include <set>

#include "permission/matching.hpp"
#include "platform/files.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_places = 100;

/// Every virtualenv has a link to one.
bool is_compiled_program(const std::string& path) {
  constexpr std::string_view mark = "\177ELF";
  const auto file = files::open_regular(path);
  std::string start;
  return file && files::read_some(file->fd, start, mark.size()) && start == mark;
}

class Walk {
 public:
  Walk(const permission::FileUse& use, const Place& folder, const Workspace& workspace)
      : follows_links_(use.follows_links), top_(folder.absolute), workspace_(workspace) {
    queue(top_, use.glob);
  }

  std::optional<std::vector<Place>> run(std::size_t& folders_searched) && {
    while (!pending_.empty()) {
      if (++folders_searched > max_folders_searched_for_links) return std::nullopt;
      const auto& [folder, glob] = *pending_.back();
      pending_.pop_back();
      look_in(folder, glob);
      if (matches_option_ || places_.size() > max_places) return std::nullopt;
    }
    return std::move(places_);
  }

 private:
  /// A folder, and what is left of the glob. With none left, everything in it is read.
  using Step = std::pair<std::string, std::string_view>;

  void queue(std::string folder, std::string_view glob) {
    if (glob.empty() && !follows_links_) return;
    if (const auto [step, is_new] = queued_.emplace(std::move(folder), glob); is_new) pending_.push_back(&*step);
  }

  void look_in(const std::string& folder, std::string_view glob) {
    const auto wanted = text::take_until(glob, '/');
    const auto entries = files::list(folder, SIZE_MAX);
    if (!entries) return;
    for (const auto& [name, kind] : *entries) {
      const bool is_hidden = name.starts_with('.') && !wanted.starts_with('.');
      if (!wanted.empty() && (is_hidden || !permission::wildcard_match(wanted, name))) continue;
      matches_option_ |= !wanted.empty() && folder == top_ && name.starts_with('-');
      if (kind == files::Kind::folder) queue(files::join(folder, name), glob);
      if (kind == files::Kind::link) follow(files::join(folder, name), glob);
    }
  }

  void follow(const std::string& link, std::string_view glob) {
    const auto place = workspace_.locate(link, "");
    if (!place) return;
    // One that dangles counts too: by way of /proc/self, it may lead somewhere for the command.
    const auto kind = files::status(place->absolute).kind;
    if (kind == files::Kind::file && !glob.empty()) return;
    const bool leads_out = !place->inside && !files::is_within(place->absolute, top_);
    if (leads_out && !is_compiled_program(place->absolute)) places_.push_back(*place);
    if (!leads_out && kind == files::Kind::folder) queue(place->absolute, glob);
  }

  bool follows_links_;
  const std::string& top_;
  const Workspace& workspace_;
  std::set<Step> queued_;
  std::vector<const Step*> pending_;
  std::vector<Place> places_;
  bool matches_option_ = false;  ///< A file named -R would make grep follow every link.
};

}  // namespace

std::optional<std::vector<Place>> links_met(const permission::FileUse& use, const Place& folder,
                                            const Workspace& workspace, std::size_t& folders_searched) {
  return Walk(use, folder, workspace).run(folders_searched);
}

}  // namespace subagentd
