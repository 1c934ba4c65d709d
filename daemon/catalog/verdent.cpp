#include "catalog/verdent.hpp"

#include "config/typed_text.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t max_items = 32;
constexpr std::size_t longest_item = 400;
constexpr std::size_t longest_heading = 64;

/// The letters that a line begins with, without Markdown or punctuation.
std::string letters_of(std::string_view line) {
  auto letters = text::lower(line.substr(0, longest_heading));
  std::erase_if(letters, [](char byte) { return byte < 'a' || byte > 'z'; });
  return letters;
}

std::optional<std::string_view> list_item(std::string_view line) {
  for (const std::string_view bullet : {"- ", "* ", "+ ", "•", "–", "－"}) {
    if (line.starts_with(bullet)) return typed_text::trim(line.substr(bullet.size()));
  }
  const auto digits = line.find_first_not_of("0123456789");
  if (digits == 0 || digits == npos || (line[digits] != '.' && line[digits] != ')')) return std::nullopt;
  return typed_text::trim(line.substr(digits + 1));
}

std::string after_colon(std::string_view line) {
  const auto plain = text::replace_all(line, "：", ":");
  const auto start = plain.find_first_not_of(":*_ ", plain.find(':'));
  return start == npos ? std::string() : plain.substr(start);
}

}  // namespace

void read_verdent_policy(const Document& document, Agent& agent, Notes& notes) {
  constexpr std::string_view policy = "invocationpolicy";
  std::vector<std::string>* list = nullptr;
  const auto add = [&](std::string_view item) {
    if (!item.empty() && list->size() < max_items) list->push_back(text::summary(item, longest_item));
  };
  std::optional<std::int64_t> undecided;  // The line of a heading whose word is still to come.
  auto number = document.body_line - 1;
  for (std::string_view rest = document.body; !rest.empty();) {
    const auto whole = text::take_until(rest, '\n');
    const auto line = typed_text::trim(whole);
    ++number;
    if (line.empty()) continue;
    auto letters = letters_of(line);
    if (letters.starts_with(policy)) {
      letters.erase(0, policy.size());
      undecided = number;
      list = nullptr;
      if (letters.empty() && text::is_ascii(line)) continue;
    }
    if (undecided) {
      if (!letters.starts_with("flexible")) agent.strict = true;
      if (!letters.starts_with("flexible") && !letters.starts_with("strict")) {
        notes.warn(*undecided, "The invocation policy was taken as strict. Write (strict) or (flexible) after it.");
      }
      undecided.reset();
    }
    if (letters.starts_with("whentouse") || letters.starts_with("whennottouse")) {
      list = letters.starts_with("whentouse") ? &agent.when_to_use : &agent.when_not_to_use;
      add(after_colon(line));
    } else if (list == nullptr) {
      continue;
    } else if (const auto item = list_item(line)) {
      add(*item);
    } else if (list->empty() && !line.starts_with('#')) {
      if (!line.ends_with(':')) add(line);
    } else if (!whole.starts_with(' ') || list->empty()) {
      list = nullptr;
    } else {
      list->back() = text::summary(fmt::format("{} {}", list->back(), line), longest_item);
    }
  }
}

}  // namespace subagentd::catalog
