// usage and report.

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "cli/connection.hpp"
#include "cli/history_commands.hpp"
#include "cli/terminal.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;
using Cells = std::vector<std::string>;

constexpr std::size_t name_columns = 40;

/// The first and the last column are words, and the others numbers.
std::string aligned(const std::vector<Cells>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], width_of(row[at]));
  }
  std::string table;
  for (const auto& row : rows) {
    table += row.front() + std::string(widths.front() - width_of(row.front()), ' ');
    for (std::size_t at = 1; at + 1 < row.size(); ++at) table += fmt::format("  {:>{}}", row[at], widths[at]);
    table += fmt::format("  {}\n", row.back());
  }
  return table;
}

std::string table_of(const char* heading, const std::vector<UsageRow>& groups) {
  std::vector<Cells> rows{{heading, "RUNS", "MEAN TIME", "INPUT", "CACHED", "OUTPUT", "KEPT OUT", "COST"}};
  if (groups.front().inclusive) rows[0].emplace_back("INCLUSIVE");
  rows[0].emplace_back("OUTCOMES");
  for (const auto& group : groups) {
    const auto& own = group.own;
    auto& cells = rows.emplace_back(Cells{
        fit(group.name, name_columns), std::to_string(group.runs), mean_time_text(group), count_text(own.input_tokens),
        cache_hits_text(own), count_text(own.output_tokens), count_text(group.kept_out_tokens), cost_text(own)});
    if (group.inclusive) cells.push_back(cost_text(*group.inclusive));
    cells.push_back(outcomes_text(group));
  }
  return '\n' + aligned(rows);
}

std::string text_of(const ReportUsage::Reply& usage) {
  const auto& total = usage.total;
  const auto since = usage.first_day ? " since " + *usage.first_day : "";
  const auto stored = fmt::format("Stored sessions take {}.\n", size_text(usage.stored_bytes));
  if (total.runs == 0) return fmt::format("No runs{}.\n{}", since, stored);
  return fmt::format("{}{}: {} tokens in {}, cost {}.\n", counted(total.runs, "run"), since,
                     count_text(total.own.tokens()), counted(total.own.requests, "request"), cost_text(total.own)) +
         fmt::format("Subagents kept {} tokens out of their parents' contexts, and returned {}.\n",
                     count_text(total.kept_out_tokens), count_text(total.returned_tokens)) +
         stored + table_of("AGENT", usage.by_agent) + table_of("MODEL", usage.by_model) + table_of("DAY", usage.by_day);
}

UsageQuery query_of(const UsageOptions& options) {
  auto query = options.query;
  if (options.here) query.workspace.emplace(".");
  return query;
}

/// Only the user can read the file.
Result<std::string> save(std::string_view html) {
  constexpr std::string_view suffix = ".html";
  std::error_code error;
  auto path = (std::filesystem::temp_directory_path(error) / "subagentd-report-XXXXXX").string().append(suffix);
  const int file = error ? -1 : mkostemps(path.data(), suffix.size(), O_CLOEXEC);
  if (!error && (file < 0 || !write_all(file, html))) error.assign(errno, std::generic_category());
  if (file >= 0) close(file);
  if (error) return failure(ErrorCode::io_failed, "Cannot save the page in the temporary folder: {}.", error.message());
  return path;
}

/// It is not waited for, since it may last as long as the browser; and with no terminal, it starts no text browser.
bool open_in_browser(std::string path) {
  std::string program = "xdg-open";
  const std::array<char*, 3> arguments{program.data(), path.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const int error = posix_spawnp(nullptr, program.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error == 0;
}

}  // namespace

Outcome show_usage(Host& host, const CommonOptions& common, const UsageOptions& options) {
  return call_once(host, common, ReportUsage{query_of(options)}).and_then([&](const ReportUsage::Reply& usage) {
    return succeed_with(common.json ? encode(usage).text + '\n' : text_of(usage));
  });
}

Outcome show_report(Host& host, const CommonOptions& common, const UsageOptions& options) {
  const auto page = call_once(host, common, RenderReport{query_of(options)});
  if (!page) return failure(page.error());
  if (isatty(STDOUT_FILENO) == 0) return succeed_with(page->html);
  const auto path = save(page->html);
  if (!path) return failure(path.error());
  if (!open_in_browser(*path)) complain("There is no xdg-open here, so open this in a browser yourself:");
  return succeed_with(*path + '\n');
}

}  // namespace subagentd::cli
