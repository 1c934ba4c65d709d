#include "history/search.hpp"

#include <algorithm>
#include <bitset>
#include <clocale>
#include <cstring>
#include <cwctype>

#include "protocol/overloaded.hpp"
#include "protocol/text.hpp"

namespace subagentd::history {
namespace {

using namespace protocol;

constexpr std::size_t max_query_bytes = 1000;
constexpr std::size_t max_terms = 16;
constexpr std::size_t excerpt_bytes_before = 40;
constexpr std::size_t excerpt_bytes_after = 120;
constexpr std::string_view wide_space = "\u3000";

/// The letters that take two bytes: accented Latin, Greek, Cyrillic and Armenian.
void fold_letter(char& lead, char& last) {
  static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto code = ((static_cast<unsigned char>(lead) & 0x1FU) << 6U) | (static_cast<unsigned char>(last) & 0x3FU);
  const auto lower = utf8 != nullptr ? towlower_l(code, utf8) : code;
  if (lower < 0x80 || lower > 0x7FF) return;
  lead = static_cast<char>(0xC0U | (lower >> 6U));
  last = static_cast<char>(0x80U | (lower & 0x3FU));
}

/// memmem is many times faster than string_view::find.
std::optional<std::size_t> offset_of(std::string_view term, std::string_view text) {
  const auto* found = static_cast<const char*>(memmem(text.data(), text.size(), term.data(), term.size()));
  return found != nullptr ? std::optional(static_cast<std::size_t>(found - text.data())) : std::nullopt;
}

std::string excerpt_at(std::string_view text, std::size_t offset) {
  const auto line_start = text.substr(0, offset).rfind('\n') + 1;
  const auto before = text.substr(line_start, offset - line_start);
  const auto shown = text::tail(before, excerpt_bytes_before);
  auto rest = text.substr(offset - shown.size());
  return (shown.size() < before.size() ? "…" : "") +
         text::summary(text::take_until(rest, '\n'), shown.size() + excerpt_bytes_after);
}

/// A title holds only the start of a command.
std::string subject_of(const ToolStarted& call) {
  if (call.kind != ToolKind::execute) return call.title;
  const auto input = JsonDocument::parse(call.input.text);
  const auto command = input ? input->root()["command"].string() : "";
  return command.empty() ? call.title : std::string(command);
}

}  // namespace

void append_searchable(const Event& event, std::string& text) {
  const auto add = [&](std::string_view passage) {
    if (!passage.empty()) text.append(passage).push_back('\n');
  };
  std::visit(Overloaded{[&](const SessionStarted& started) { add(started.title.value_or("")); },
                        [&](const MessageCompleted& message) {
                          if (message.role != Role::daemon) add(message.text);
                          if (!message.attachments) return;
                          for (const auto& attachment : *message.attachments) add(attachment.path);
                        },
                        [&](const ToolStarted& call) { add(subject_of(call)); },
                        [&](const QuestionAsked& asked) { add(asked.question); },
                        [&](const QuestionAnswered& answered) { add(answered.answer.value_or("")); },
                        [&](const TurnFinished& finished) { add(finished.result.error.value_or(Error()).message); },
                        [](const auto&) {}},
             event.body);
}

std::string folded(std::string_view text) {
  auto lower = text::lower(text);
  for (std::size_t at = 0; at + 1 < lower.size(); ++at) {
    if ((static_cast<unsigned char>(lower[at]) & 0xE0U) == 0xC0) fold_letter(lower[at], lower[at + 1]);
  }
  return lower;
}

Result<Search> Search::parse(std::string_view query) {
  if (query.size() > max_query_bytes)
    return failure(ErrorCode::too_large, "A search has at most {} bytes.", max_query_bytes);
  Search search;
  const auto add = [&](std::string_view term) {
    if (!text::trim(term).empty()) search.terms_.push_back(folded(term));
  };
  while (!query.empty()) {
    auto words = text::replace_all(text::take_until(query, '"'), wide_space, " ");
    std::ranges::replace_if(words, [](char byte) { return byte == '\t' || byte == '\r' || byte == '\n'; }, ' ');
    for (std::string_view rest = words; !rest.empty();) add(text::take_until(rest, ' '));
    add(text::take_until(query, '"'));
  }
  if (search.terms_.size() > max_terms)
    return failure(ErrorCode::too_large, "A search has at most {} words and phrases.", max_terms);
  return search;
}

std::optional<SearchMatch> Search::find(sqlite::Database& database, std::string_view root_id,
                                        std::optional<std::string_view> session_id) const {
  auto rows = database.query(R"(SELECT session_id, folded, rowid FROM texts
                                WHERE root_id = ?1 AND session_id BETWEEN ifnull(?2, '') AND ifnull(?2, '~')
                                ORDER BY session_id, rowid)",
                             root_id, session_id);
  std::string session;
  std::bitset<max_terms> found;
  std::pair<std::int64_t, std::size_t> first_term_at;
  while (found.count() < terms_.size()) {
    if (!rows.next()) return std::nullopt;
    if (rows.text(0) != session) found.reset();
    session = rows.text(0);
    for (std::size_t index = 0; index < terms_.size(); ++index) {
      const auto offset = found[index] ? std::nullopt : offset_of(terms_[index], rows.text(1));
      if (offset) found.set(index);
      if (offset && index == 0) first_term_at = {rows.integer(2), *offset};
    }
  }
  auto original = database.query("SELECT text FROM texts WHERE rowid = ?", first_term_at.first);
  original.next();
  return SearchMatch{session, excerpt_at(original.text(0), first_term_at.second)};
}

}  // namespace subagentd::history
