#include "engine/mentions.hpp"

#include "protocol/text.hpp"

namespace subagentd::mentions {
namespace {

constexpr std::string_view full_width_at = "＠";
constexpr std::string_view path_ends = " \t\r\n#`\"'";
constexpr std::size_t longest_mention = 512;

bool is_word_byte(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte == '-'; }

/// Not before "/node" or ".py" either: @types/node is a package, and explore.py a file.
bool ends_name(std::string_view rest) {
  if (rest.size() > 1 && (rest[0] == '/' || rest[0] == '.')) return !is_word_byte(rest[1]);
  return rest.empty() || !is_word_byte(rest[0]);
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

void skip_separators(std::string_view& text) {
  while (take_prefix(text, " ") || take_prefix(text, "\t") || take_prefix(text, ",") || take_prefix(text, ":") ||
         take_prefix(text, "，") || take_prefix(text, "：") || take_prefix(text, "　")) {
  }
}

std::optional<std::size_t> take_mention(std::string_view& line, std::span<const std::string_view> names) {
  auto rest = line;
  if (!take_prefix(rest, "@") && !take_prefix(rest, full_width_at)) return std::nullopt;
  std::optional<std::size_t> longest;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto name = names[index];
    if (!text::same_ignoring_case(rest.substr(0, name.size()), name) || !ends_name(rest.substr(name.size()))) continue;
    if (!longest || name.size() > names[*longest].size()) longest = index;
  }
  if (!longest) return std::nullopt;
  line = rest.substr(names[*longest].size());
  skip_separators(line);
  return longest;
}

}  // namespace

std::vector<Addressed> addressed(std::string_view message, std::span<const std::string_view> names) {
  struct Section {
    std::vector<std::size_t> names;
    std::string text;
  };
  constexpr std::size_t max_mentions = 1000;
  std::vector<Section> sections(1);
  bool in_fence = false;
  for (std::size_t count = 0; !message.empty();) {
    const auto line = text::take_until(message, '\n');
    auto rest = text::trim(line);
    if (rest.starts_with("```")) in_fence = !in_fence;
    // Indented text is code too, such as a decorator.
    const bool may_address = !in_fence && !line.starts_with("    ") && !line.starts_with('\t');
    std::vector<std::size_t> found;
    while (const auto name = may_address && count <= max_mentions ? take_mention(rest, names) : std::nullopt) {
      found.push_back(*name);
      ++count;
    }
    if (!found.empty()) sections.push_back({found});
    sections.back().text.append(found.empty() ? line : rest).append("\n");
  }

  std::vector<Addressed> all;
  const auto shared = text::trim(sections[0].text);
  for (const auto& section : sections) {
    const auto own = text::trim(section.text);
    for (const auto name : section.names) {
      all.push_back({name, std::string(shared).append(shared.empty() || own.empty() ? "" : "\n\n").append(own)});
    }
  }
  return all;
}

bool names(std::string_view message, std::string_view name, std::string_view prefix) {
  const auto lowered = text::replace_all(text::lower(message), full_width_at, "@");
  const auto wanted = std::string(prefix) + text::lower(name);
  for (auto at = lowered.find(wanted); at != std::string::npos; at = lowered.find(wanted, at + 1)) {
    const bool starts_name = at == 0 || (!is_word_byte(lowered[at - 1]) && lowered[at - 1] != '/');
    if (starts_name && ends_name(std::string_view(lowered).substr(at + wanted.size()))) return true;
  }
  return false;
}

std::vector<std::string_view> files(std::string_view message) {
  std::vector<std::string_view> paths;
  for (auto at = message.find('#'); at != std::string_view::npos; at = message.find('#', at + 1)) {
    if (at > 0 && is_word_byte(message[at - 1])) continue;
    auto rest = message.substr(at + 1, longest_mention);
    take_prefix(rest, "file:");
    rest = rest.substr(0, rest.find_first_of(path_ends));
    if (!rest.empty()) paths.push_back(rest);
  }
  return paths;
}

bool can_name_file(std::string_view path) {
  return path.size() <= longest_mention && path.find_first_of(path_ends) == std::string_view::npos;
}

std::optional<Partial> being_typed(std::string_view message) {
  const auto word = text::tail(message.substr(message.find_last_of(" \t\r\n") + 1), longest_mention);
  if (word.starts_with('/') && text::trim(message) == word) return Partial{'/', word, word.substr(1)};
  // The first, since a path may hold an @.
  for (std::size_t at = 0; at < word.size(); ++at) {
    if (at > 0 && is_word_byte(word[at - 1])) continue;
    auto name = word.substr(at);
    if (take_prefix(name, "#file:") || take_prefix(name, "#")) return Partial{'#', word.substr(at), name};
    if (take_prefix(name, "@") || take_prefix(name, full_width_at)) return Partial{'@', word.substr(at), name};
  }
  return std::nullopt;
}

}  // namespace subagentd::mentions
