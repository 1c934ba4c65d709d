#include "workspace/text_edit.hpp"

#include <doctest/doctest.h>

using namespace subagentd;

namespace {

std::string edited(std::string_view content, std::string_view old_text, std::string_view new_text,
                   Occurrences occurrences = Occurrences::only_one) {
  return replace_text(content, old_text, new_text, occurrences).value_or("refused");
}

}  // namespace

TEST_CASE("an edit takes the line ends of the place that it lands in") {
  CHECK(edited("a\r\nb\nc\n", "a", "a\na2") == "a\r\na2\r\nb\nc\n");
  CHECK(edited("a\r\nb\nc\n", "b", "b\nb2") == "a\r\nb\nb2\nc\n");
  CHECK(edited("a\r\nb\r\nc", "\nb\n", "\n") == "a\r\nc");
  CHECK(edited("x\r\nx\r\n", "x\n", "", Occurrences::all).empty());
}

TEST_CASE("an edit that could mean two places is refused") {
  CHECK(edited("aaa", "aa", "b") == "refused");
  CHECK(edited("abc", "", "b") == "refused");
}
