#include "model/names.hpp"

#include <algorithm>
#include <charconv>

#include "protocol/text.hpp"

namespace subagentd::model_names {
namespace {

constexpr std::array<std::string_view, 4> families{"haiku", "sonnet", "opus", "fable"};

/// Vendors write both claude-3-5-haiku and Claude Haiku 3.5, so words and numbers are compared apart.
struct Parts {
  std::vector<std::string> words;  ///< Sorted.
  std::vector<int> version;

  bool operator==(const Parts&) const = default;
};

Parts parts_of(std::string_view name) {
  name = name.substr(0, name.find('('));
  name.remove_prefix(name.rfind('/') + 1);
  auto spaced = text::lower(name);
  std::ranges::replace_if(spaced, [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; }, ' ');
  Parts parts;
  for (std::string_view rest = spaced; !rest.empty();) {
    const auto word = text::take_until(rest, ' ');
    if (word.empty() || word == "latest" || word == "claude") continue;
    int number = 0;
    if (std::from_chars(word.begin(), word.end(), number).ptr != word.end()) {
      parts.words.emplace_back(word);
    } else if (word.starts_with("20") && word.size() >= 4) {
      break;  // The date of a snapshot.
    } else {
      parts.version.push_back(number);
    }
  }
  std::ranges::sort(parts.words);
  if (parts.version.size() > 1 && parts.version.back() == 0) parts.version.pop_back();
  return parts;
}

}  // namespace

std::string_view same_model(std::string_view name, std::span<const std::string> ids) {
  auto found = std::ranges::find(ids, name);
  if (found == ids.end()) found = std::ranges::find(ids, parts_of(name), parts_of);
  return found == ids.end() ? std::string_view() : *found;
}

std::string_view family_of(std::string_view name) {
  const auto words = parts_of(name).words;
  const auto* found = std::ranges::find_first_of(families, words);
  return found == families.end() ? "" : *found;
}

std::string_view newest_of(std::string_view family, std::span<const std::string> ids) {
  std::string_view newest;
  std::vector<int> newest_version;
  for (const auto& id : ids) {
    const auto [words, version] = parts_of(id);
    if (words.size() != 1 || words[0] != family || (!newest.empty() && version <= newest_version)) continue;
    newest = id;
    newest_version = version;
  }
  return newest;
}

}  // namespace subagentd::model_names
