#include "config/rule_files.hpp"

#include <algorithm>

#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;
constexpr std::size_t max_shown_bytes = 64 << 10;
constexpr std::size_t max_files_in_folder = 200;

constexpr auto own_names = names("AGENTS.md", "agents.md", "Agents.md");
constexpr auto nested_vendor_files = names("CLAUDE.md", "GEMINI.md");
constexpr auto vendor_files =
    names("CLAUDE.md", ".claude/CLAUDE.md", ".github/copilot-instructions.md", "GEMINI.md", ".cursorrules");
constexpr auto vendor_folders =
    names(".claude/rules", ".cursor/rules", ".codeartsdoer/rule", ".codeartsdoer/rules", ".github/instructions");

/// Whether a vendor's frontmatter ties the rule to some files, or to being asked for.
bool is_conditional(std::string_view content) {
  if (!content.starts_with("---")) return false;
  auto fields = text::lower(content.substr(0, content.find("\n---")));
  std::erase_if(fields, [](char byte) { return byte == ' ' || byte == '"' || byte == '\'' || byte == '\r'; });
  const auto has = [&](std::string_view field) { return (fields + '\n').find(field) != std::string::npos; };
  if (has("\nalwaysapply:true") || has("\napplyto:**\n") || has("\napplyto:**/*\n")) return false;
  return has("\nalwaysapply:") || has("\napplyto:") || has("\nglobs:") || has("\npaths:");
}

class Collector {
 public:
  /// No trust is needed for the user's own files.
  explicit Collector(Trust* trust) : trust_(trust) {}

  /// Says whether there is such a file.
  bool add(const std::string& path) {
    if (files::status(path).kind != files::Kind::file) return false;
    if (trust_ != nullptr && !trust_->may_follow(path)) return true;
    auto content = files::read(path, max_file_bytes);
    if (content && content->find('\0') != std::string::npos)
      content = failure(ErrorCode::io_failed, "Save {} as UTF-8.", path);
    if (content) {
      keep(path, *content);
    } else {
      found_.warnings.push_back("A rule file was not read. " + content.error().message);
    }
    return true;
  }

  /// AGENTS.md, or where there is none, the vendors' files.
  bool add_folder(const std::string& folder, std::span<const std::string_view> vendors) {
    if (std::ranges::any_of(own_names, [&](std::string_view name) { return add(files::join(folder, name)); }))
      return true;
    for (const auto name : vendors) add(files::join(folder, name));
    return false;
  }

  void add_each_in(const std::string& folder) {
    for (const auto& entry : files::list(folder, max_files_in_folder).value_or(std::vector<files::Entry>())) {
      if (entry.name.ends_with(".md") || entry.name.ends_with(".mdc")) add(files::join(folder, entry.name));
    }
  }

  void distrust(Trust& trust) { trust_ = &trust; }
  RuleFiles take() { return std::move(found_); }

 private:
  void keep(const std::string& path, std::string_view content) {
    if (content.starts_with(text::byte_order_mark)) content.remove_prefix(text::byte_order_mark.size());
    auto whole = text::replace_all(text::trim(content), "\r\n", "\n");
    // Projects often keep one text under several vendors' names.
    if (whole.empty() || std::ranges::find(found_.files, whole, &RuleFile::text) != found_.files.end()) return;
    if (is_conditional(whole)) {
      whole = text::head(whole, std::min<std::size_t>(whole.find("\n---"), 500));
      whole += "\n---\n[Read this file when the above applies.]";
    } else if (whole.size() > room_) {
      found_.warnings.push_back(
          fmt::format("{} is cut: the rule files together are over {} KiB.", path, max_shown_bytes >> 10));
      whole = fmt::format("{}\n[Read the file for the rest.]", text::head(whole, room_));
    }
    room_ -= std::min(room_, whole.size());
    found_.files.push_back({path, std::move(whole)});
  }

  Trust* trust_;
  RuleFiles found_;
  std::size_t room_ = max_shown_bytes;
};

/// The folders above the workspace that are in its repository, outermost first.
std::vector<std::string> repository_folders_above(const std::string& workspace) {
  std::vector<std::string> above;
  const auto top = locations::repository_top(workspace).value_or(workspace);
  for (auto folder = workspace; folder != top;) {
    folder = std::string(files::folder_of(folder));
    above.insert(above.begin(), folder);
  }
  return above;
}

}  // namespace

RuleFiles load_rule_files(const Environment& env, const std::string& workspace, Trust& trust) {
  Collector collector(nullptr);
  collector.add(files::join(locations::config_folder(env), "AGENTS.md"));
  collector.add(files::join(locations::home(env), ".verdent/VERDENT.md"));
  collector.distrust(trust);
  for (const auto& folder : repository_folders_above(workspace)) collector.add_folder(folder, nested_vendor_files);
  if (!collector.add_folder(workspace, vendor_files)) {
    for (const auto folder : vendor_folders) collector.add_each_in(files::join(workspace, folder));
  }
  return collector.take();
}

RuleFiles load_nested_rule_files(const std::string& folder, Trust& trust) {
  Collector collector(&trust);
  collector.add_folder(folder, nested_vendor_files);
  return collector.take();
}

}  // namespace subagentd
