#include "history/export.hpp"

#include <algorithm>

#include "history/session_log.hpp"
#include "history/transcript.hpp"
#include "protocol/figures.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"
#include "store/session_table.hpp"

namespace subagentd::history {
namespace {

using namespace protocol;

constexpr std::size_t max_export_bytes = 256 << 20;

/// More backticks than any run of them in the text.
std::string fence_for(std::string_view text, std::size_t shortest) {
  std::size_t run = 0;
  for (const char byte : text) {
    run = byte == '`' ? run + 1 : 0;
    shortest = std::max(shortest, run + 1);
  }
  return std::string(shortest, '`');
}

std::string inline_code(std::string text) {
  std::ranges::replace_if(text, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
  return fmt::format("{0}{2}{1}{2}{0}", fence_for(text, 1), text, text.find('`') == std::string::npos ? "" : " ");
}

/// All that came from a user, a model or a file is fenced, so that it can forge no heading and load no image.
class Markdown {
 public:
  void add(const Conversation& session) {
    const auto& info = session.info;
    line("# {}{}", inline_code(info.agent), info.title ? ": " + inline_code(*info.title) : "");
    line("Session `{}`{}{}: {}, {} tokens, cost {}.", session.session_id,
         info.parent_id ? fmt::format(", a subagent of `{}`", *info.parent_id) : "",
         info.workspace ? ", in " + inline_code(*info.workspace) : "", session.status, count_text(session.own.tokens()),
         cost_text(session.own));
    for (const auto& entry : session.entries) {
      line("## {}", entry.heading);
      if (!entry.facts.empty()) line("{}", inline_code(entry.facts));
      add(entry.passages);
      for (const auto& call : entry.calls) {
        line("### {} ({})", inline_code(call.title), call.status);
        add(call.passages);
      }
    }
  }

  std::string take() { return std::move(text_); }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    if (!text_.empty()) text_ += '\n';
    text_ += fmt::format(format, std::forward<Args>(args)...);
    text_ += '\n';
  }

  void add(const std::vector<Passage>& passages) {
    for (const auto& [caption, text, form] : passages) {
      if (!caption.empty()) line("{}:", caption);
      line("{0}{1}\n{2}{3}{0}", fence_for(text, 3), form == Passage::Form::diff ? "diff" : "text", text,
           text.ends_with('\n') ? "" : "\n");
    }
  }

  std::string text_;
};

}  // namespace

Result<std::string> export_session(sqlite::Database& database, const ExportSession& request) {
  const auto session = session_table::find(database, request.session_id);
  if (!session) return failure(session.error());
  const bool as_json = request.format == ExportFormat::json;
  const auto depth = request.subagents.value_or(true) ? Depth::with_subagents : Depth::alone;

  Transcript transcript;
  std::string events;
  std::size_t bytes = 0;
  const auto read = read_log(database, *session, depth, [&](const Event& event, std::string_view json) -> Result<void> {
    bytes += json.size();
    if (bytes > max_export_bytes) {
      return failure(ErrorCode::too_large,
                     "An export holds at most {} MiB. Take its sessions one by one, or subscribe.",
                     max_export_bytes >> 20);
    }
    if (as_json) events.append(events.empty() ? "\n" : ",\n").append(json);
    if (!as_json) transcript.follow(event);
    return {};
  });
  if (!read) return failure(read.error());
  if (as_json) return fmt::format("{{\"session\":{},\"events\":[{}\n]}}\n", encode(*session).text, events);
  Markdown markdown;
  for (const auto* conversation : transcript.conversations()) markdown.add(*conversation);
  return markdown.take();
}

}  // namespace subagentd::history
