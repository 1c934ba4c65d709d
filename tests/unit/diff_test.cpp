#include "workspace/diff.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "protocol/text.hpp"

using namespace subagentd;

namespace {

using Lines = std::vector<std::string>;

std::string joined(const Lines& lines) {
  std::string text;
  for (const auto& line : lines) text += line + '\n';
  return text;
}

/// Takes each hunk to be exactly where it says that it is.
Lines patched(const Lines& before, std::string_view diff) {
  Lines after;
  std::size_t next = 0;
  for (int header = 0; header < 2; ++header) text::take_until(diff, '\n');
  while (!diff.empty()) {
    const std::string line(text::take_until(diff, '\n'));
    if (line[0] == '@') {
      while (next + 1 < std::stoul(line.substr(line.find('-') + 1))) after.push_back(before.at(next++));
      REQUIRE(std::stoul(line.substr(line.find('+') + 1)) == after.size() + 1);
      continue;
    }
    if (line[0] != '+') REQUIRE(before.at(next++) == line.substr(1));
    if (line[0] != '-') after.push_back(line.substr(1));
  }
  while (next < before.size()) after.push_back(before[next++]);
  return after;
}

}  // namespace

TEST_CASE("the diff of a long file has true line numbers and whole context, though its lines repeat") {
  std::minstd_rand random(1);
  for (int round = 0; round < 300; ++round) {
    const auto kinds = 1 + (random() % 4);
    const auto any_line = [&] { return std::string(random() % kinds, 'x'); };
    Lines before(10 + (random() % 900));
    std::ranges::generate(before, any_line);
    auto after = before;
    for (auto changes = 1 + (random() % 2); changes > 0; --changes) {
      const auto place = after.begin() + static_cast<std::ptrdiff_t>(random() % after.size());
      random() % 2 == 0 ? after.erase(place) : after.insert(place, any_line());
    }
    // These keep every change three lines from either end.
    for (auto* lines : {&before, &after}) {
      lines->insert(lines->begin(), {"a", "b", "c"});
      lines->insert(lines->end(), {"d", "e", "f"});
    }
    const auto diff = unified_diff("file", joined(before), joined(after));
    REQUIRE(diff.has_value());
    CHECK(patched(before, *diff) == after);
    if (before != after) CHECK(diff->at(diff->rfind('\n', diff->size() - 2) + 1) == ' ');
  }
}
