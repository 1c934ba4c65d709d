#include "workspace/nearest_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <unordered_map>
#include <vector>

#include "base/ids.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_lines = 200'000;
constexpr std::size_t lines_around = 4;
constexpr std::size_t max_line_bytes = 300;
constexpr std::size_t shortest_telling_line = 4;  // A brace or an `end` is found everywhere.
constexpr double least_likeness = 0.5;

using Lines = std::vector<std::string_view>;

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty() && lines.size() < max_lines) lines.push_back(text::take_until(text, '\n'));
  return lines;
}

/// Each line that the two share, indentation aside, votes by its length for the place where `wanted` would start.
std::optional<std::size_t> start_by_shared_lines(const Lines& content, const Lines& wanted) {
  std::unordered_map<std::string_view, std::size_t> index_in_wanted;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const auto line = text::trim(wanted[index]);
    if (line.size() >= shortest_telling_line) index_in_wanted.emplace(line, index);
  }
  std::map<std::size_t, std::size_t> votes;
  for (std::size_t index = 0; index < content.size(); ++index) {
    const auto found = index_in_wanted.find(text::trim(content[index]));
    if (found != index_in_wanted.end()) votes[index - std::min(index, found->second)] += found->first.size();
  }
  if (votes.empty()) return std::nullopt;
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

/// The runs of three bytes in a line, hashed.
auto trigrams_of(std::string_view line) {
  std::bitset<2048> trigrams;
  line = text::trim(line).substr(0, max_line_bytes);
  for (; line.size() >= 3; line.remove_prefix(1)) trigrams.set(stable_hash(line.substr(0, 3)) % trigrams.size());
  return trigrams;
}

/// By the line that has most of the longest wanted line in it; of those that tie, the shortest.
std::optional<std::size_t> start_by_likeness(const Lines& content, const Lines& wanted) {
  const auto longest = std::ranges::max_element(wanted, {}, [](auto line) { return text::trim(line).size(); });
  const auto sought = trigrams_of(*longest);
  std::size_t best = 0;
  std::size_t most_shared = 0;
  for (std::size_t index = 0; index < content.size(); ++index) {
    const auto shared = (trigrams_of(content[index]) & sought).count();
    if (shared > most_shared || (shared == most_shared && content[index].size() < content[best].size())) {
      best = index;
      most_shared = shared;
    }
  }
  if (static_cast<double>(most_shared) <= least_likeness * static_cast<double>(sought.count())) return std::nullopt;
  return best - std::min(best, static_cast<std::size_t>(longest - wanted.begin()));
}

/// The wanted text may begin and end in the middle of a line.
std::size_t lines_that_agree(const Lines& content, std::size_t start, const Lines& wanted) {
  const auto most = std::min(wanted.size(), content.size() - start) - 1;
  if (most == 0 || !content[start].ends_with(wanted[0])) return 0;
  std::size_t count = 1;
  while (count < most && content[start + count] == wanted[count]) ++count;
  return count;
}

}  // namespace

std::optional<std::string> nearest_text(std::string_view content, std::string_view wanted) {
  if (content.starts_with(text::byte_order_mark)) content.remove_prefix(text::byte_order_mark.size());
  const auto lines = lines_of(content);
  const auto wanted_lines = lines_of(wanted);
  if (wanted_lines.empty()) return std::nullopt;
  auto start = start_by_shared_lines(lines, wanted_lines);
  if (!start) start = start_by_likeness(lines, wanted_lines);
  if (!start) return std::nullopt;

  const auto agreeing = lines_that_agree(lines, *start, wanted_lines);
  const auto differing = *start + agreeing;
  const auto end = std::min({lines.size(), *start + wanted_lines.size(), differing + (2 * lines_around)});
  auto quote =
      fmt::format("The nearest text starts at line {}, and first differs at line {}:", *start + 1, differing + 1);
  for (auto index = differing - std::min(agreeing, lines_around); index < end; ++index) {
    const auto shown = text::head(lines[index], max_line_bytes);
    quote += fmt::format("\n{}\t{}{}", index + 1, shown, shown.size() < lines[index].size() ? "…" : "");
  }
  return quote;
}

}  // namespace subagentd
