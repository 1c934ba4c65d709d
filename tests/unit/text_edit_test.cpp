#include "workspace/text_edit.hpp"

#include <doctest/doctest.h>

#include <random>

#include "protocol/text.hpp"
#include "workspace/encoding.hpp"

using namespace subagentd;
using namespace std::string_view_literals;

namespace {

std::string edited(std::string_view content, std::string_view old_text, std::string_view new_text,
                   Occurrences occurrences = Occurrences::only_one) {
  const auto result = replace_text(content, {old_text, new_text, occurrences}, Quoting::allowed);
  return result ? result->bytes : "refused";
}

std::string refusal(std::string_view content, std::string_view old_text, Quoting quoting = Quoting::allowed) {
  const auto result = replace_text(content, {old_text, "new"}, quoting);
  return result ? "made" : result.error().message;
}

std::string rewritten(std::string_view content, std::string_view new_text) {
  const auto result = replace_whole(content, new_text);
  return result ? result->bytes : "refused";
}

}  // namespace

TEST_CASE("an edit takes the line ends of the place that it lands in") {
  CHECK(edited("a\r\nb\nc\n", "a", "a\na2") == "a\r\na2\r\nb\nc\n");
  CHECK(edited("a\r\nb\nc\n", "b", "b\nb2") == "a\r\nb\nb2\nc\n");
  CHECK(edited("a\r\nb\r\nc", "\nb\n", "\n") == "a\r\nc");
  CHECK(edited("a\r\nb", "b", "b\nc") == "a\r\nb\r\nc");
  CHECK(edited("x\r\nx\r\n", "x\n", "", Occurrences::all).empty());
}

TEST_CASE("the lines that only say where an edit goes keep their own ends") {
  CHECK(edited("a\r\nb\nc\r\nd\n", "a\nb\nc\nd\n", "a\nb\nC\nd\n") == "a\r\nb\nC\r\nd\n");
}

TEST_CASE("an edit that could mean two places is refused") {
  CHECK(edited("aaa", "aa", "b") == "refused");
  CHECK(edited("a a", "a", "b") == "refused");
  CHECK(edited("abc", "", "b") == "refused");
}

TEST_CASE("in an unknown encoding only ASCII goes in, and what cannot be shown can still say where") {
  CHECK(edited("caf\xE9 old", "caf\uFFFD old", "caf\uFFFD new") == "caf\xE9 new");
  CHECK(edited("na\xEFve\n", "na\uFFFDve", "naive") == "naive\n");
  CHECK(edited("# \xE9t\xE9\nx\n", "# \uFFFDt\uFFFD\n", "") == "x\n");
  CHECK(edited("caf\xE9 old", "old", "thé") == "refused");
  CHECK(edited("a caf\xE9 b", "a caf\uFFFD b", "A caf\uFFFD B") == "refused");
}

TEST_CASE("an edit never matches the later bytes of a character") {
  CHECK(edited("\x95\x5C \\ \n", "\\", "/") == "\x95\x5C / \n");                            // 表 in Shift JIS.
  CHECK(edited("\xB3\x5C\n", "\\", "/", Occurrences::all) == "refused");                    // 許 in Big5.
  CHECK(edited("\x81\x30\x81\x30 0", "0", "1", Occurrences::all) == "\x81\x30\x81\x30 1");  // Four bytes of GB18030.
  CHECK(edited("\xD6\xD0\xCE\xC4old\n", "old", "new") == "\xD6\xD0\xCE\xC4new\n");          // 中文 ends before the o.
  CHECK(edited("\xFF \x81x\n", "x", "y") == "refused");                                     // Damaged, and still GBK.
  CHECK(replace_text("\x81x x", {"x", "y", Occurrences::all}, Quoting::allowed)->remark.ends_with("character: 1."));
}

TEST_CASE("UTF-16 is changed as text, and keeps its byte order") {
  CHECK(edited("\xFF\xFEx\0\r\0\n\0"sv, "x", "中\ny") == "\xFF\xFE\x2D\x4E\r\0\n\0y\0\r\0\n\0"sv);
  CHECK(rewritten("\xFE\xFF\0x"sv, "😀") == "\xFE\xFF\xD8\x3D\xDE\x00"sv);
  CHECK(edited("\xFF\xFEx\0\0\xD8"sv, "x", "y") == "refused");    // Half of a pair.
  CHECK(edited("\xFF\xFE\0\0x\0\0\0"sv, "x", "y") == "refused");  // UTF-32.
}

TEST_CASE("a whole new text takes the habits of the old, or is refused") {
  CHECK(rewritten("\uFEFFa\r\n", "\uFEFFb\r\nc\n") == "\uFEFFb\r\nc\r\n");
  CHECK(rewritten("caf\xE9\r\n", "tea\n") == "tea\r\n");
  CHECK(rewritten("caf\xE9\n", "caf\uFFFD\nmore\n") == "refused");
  CHECK(rewritten("caf\xE9\n", "café\n") == "refused");
  CHECK(rewritten("\0\xFF\r\n"sv, "é\n") == "é\n");
}

TEST_CASE("a miss quotes the nearest place") {
  const auto* code = "int a() {\n\treturn first;\n}\nint b() {\n\tcount += step;\n\treturn second;\n}\n";
  CHECK(refusal(code, "int b() {\n    count += step;")
            .ends_with("starts at line 4, and first differs at line 5:\n4\tint b() {\n5\t\tcount += step;"));
  CHECK(refusal(code, "return secnod;").ends_with("\n6\t\treturn second;"));
  CHECK(refusal(code, "quite unlike").ends_with("Read the file again."));
  CHECK(refusal(code, "return secnod;", Quoting::forbidden).ends_with("Read the file again."));
  CHECK(refusal("", "x").ends_with("Read the file again."));
}

TEST_CASE("whatever the bytes, an edit changes what is shown as it says, and no other byte") {
  std::mt19937 random(1);
  const std::array<std::string_view, 10> parts{"a", "b", "\n", "\r\n", "é", "中", "\xE9", "\x81", "0", " "};
  const auto some = [&](std::size_t most, std::size_t kinds) {
    std::string text;
    for (auto count = random() % most; count > 0; --count) text += parts.at(random() % kinds);
    return text;
  };
  const auto shown = [](std::string_view bytes) { return text::replace_all(as_shown(bytes), "\r\n", "\n"); };
  int made = 0;
  for (int round = 0; round < 20'000; ++round) {
    const auto kinds = round % 2 == 0 ? parts.size() : 6;
    const auto before = some(6, kinds) + " <";
    const auto middle = some(5, kinds);
    const auto after = "> " + some(6, kinds);
    const auto new_text = "<" + some(5, 6) + ">";
    const auto result = edited(fmt::format("{}{}{}", before, middle, after), "<" + shown(middle) + ">", new_text);
    REQUIRE((result != "refused" || !is_utf8(fmt::format("{}{}{}", before, middle, after))));
    if (result == "refused") continue;
    ++made;
    REQUIRE(result.starts_with(before));
    REQUIRE(result.ends_with(after));
    REQUIRE(shown(result.substr(before.size() - 1, result.size() + 2 - before.size() - after.size())) ==
            shown(new_text));
  }
  CHECK(made > 12'000);
}
