#include <algorithm>

#include "history/report/parts.hpp"
#include "protocol/figures.hpp"
#include "protocol/text.hpp"

namespace subagentd::history {
namespace {

constexpr std::size_t entries_in_page = 6000;
constexpr std::size_t fewest_entries = 4;
constexpr std::size_t text_bytes_in_page = 4 << 20;
constexpr std::size_t shortest_text = 200;
constexpr std::size_t gist_bytes = 160;

/// The largest cap, by halves from the longest, under which `sizes` add up to no more than `total`.
std::size_t cap_for(const std::vector<std::size_t>& sizes, std::size_t total, std::size_t least) {
  auto cap = sizes.empty() ? least : std::ranges::max(sizes);
  const auto fits = [&] {
    std::size_t sum = 0;
    for (const auto size : sizes) sum += std::min(size, cap);
    return sum <= total;
  };
  while (cap > least && !fits()) cap /= 2;
  return std::max(cap, least);
}

/// Of too many entries, the first and the last.
bool is_shown(std::size_t index, const Conversation& session, std::size_t most) {
  return index < most / 2 || index + most - (most / 2) >= session.entries.size();
}

Html diff_lines(std::string_view diff) {
  Html html;
  while (!diff.empty()) {
    const auto line = text::take_until(diff, '\n');
    if (line.starts_with('+')) {
      html.add("<ins>{}</ins>\n", line);
    } else if (line.starts_with('-')) {
      html.add("<del>{}</del>\n", line);
    } else {
      html.add("{}\n", line);
    }
  }
  return html;
}

Html passages_of(const std::vector<Passage>& passages, const Room& room) {
  Html html;
  for (const auto& [caption, whole, form] : passages) {
    const auto text = shortened(whole, room.text_bytes);
    if (!caption.empty()) html.add("<h3>{}</h3>", caption);
    if (form == Passage::Form::prose) html.add(R"(<p class="prose">{}</p>)", text::trim(text));
    if (form == Passage::Form::code) html.add("<pre>\n{}</pre>", text);
    if (form == Passage::Form::diff) html.add("<pre>\n{}</pre>", diff_lines(text));
  }
  return html;
}

/// What a closed entry shows: its words, or else its calls.
std::string gist_of(const Entry& entry) {
  const auto words = std::ranges::find(entry.passages, "", &Passage::caption);
  if (words != entry.passages.end()) return text::summary(words->text, gist_bytes);
  if (entry.calls.empty()) return "";
  return entry.calls[0].title + (entry.calls.size() > 1 ? fmt::format(", and {} more", entry.calls.size() - 1) : "");
}

Html entry_of(const Entry& entry, const Room& room) {
  const auto is_troubled = [](const Call& call) { return call.status == "failed" || call.status == "denied"; };
  const auto troubled = std::ranges::find_if(entry.calls, is_troubled);
  const Html line(R"(<b class="dot {}">{}</b><span>{}</span><small>{}</small>)",
                  troubled != entry.calls.end() ? troubled->status : "is-" + entry.kind, entry.heading, gist_of(entry),
                  entry.facts);
  if (entry.passages.empty() && entry.calls.empty()) return Html(R"(<p class="line">{}</p>)", line);
  Html html(R"(<details><summary class="line">{}</summary><div class="inside">{})", line,
            passages_of(entry.passages, room));
  for (const auto& call : entry.calls) {
    html.add(R"(<details><summary class="line"><span class="dot {0}">{1}</span><small>{0}{2}</small></summary>)"
             R"(<div class="inside">{3}</div></details>)",
             call.status, call.title, call.duration_ms ? ", " + duration_text(*call.duration_ms) : "",
             passages_of(call.passages, room));
  }
  return html.add("</div></details>");
}

}  // namespace

Room Room::for_all(std::span<const Conversation* const> sessions) {
  std::vector<std::size_t> sizes;
  for (const auto* session : sessions) sizes.push_back(session->entries.size());
  const auto entries = cap_for(sizes, entries_in_page, fewest_entries);

  sizes.clear();
  const auto count = [&](const std::vector<Passage>& passages) {
    for (const auto& passage : passages) sizes.push_back(passage.text.size());
  };
  for (const auto* session : sessions) {
    for (std::size_t index = 0; index < session->entries.size(); ++index) {
      if (!is_shown(index, *session, entries)) continue;
      count(session->entries[index].passages);
      for (const auto& call : session->entries[index].calls) count(call.passages);
    }
  }
  return {entries, cap_for(sizes, text_bytes_in_page, shortest_text)};
}

Html steps(const Conversation& session, const Room& room) {
  Html html;
  for (std::size_t index = 0; index < session.entries.size(); ++index) {
    if (is_shown(index, session, room.entries)) {
      html.add("{}\n", entry_of(session.entries[index], room));
    } else if (index == room.entries / 2) {
      html.add(R"(<p class="empty">{} more are left out here. <code>subagentd sessions show {}</code> has all.</p>)",
               session.entries.size() - room.entries, session.session_id);
    }
  }
  return html;
}

}  // namespace subagentd::history
