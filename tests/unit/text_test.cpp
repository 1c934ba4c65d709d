#include "protocol/text.hpp"

#include <doctest/doctest.h>

#include <random>

#include "base/glob.hpp"
#include "protocol/json/codec.hpp"

using namespace subagentd;

TEST_CASE("any bytes are written as JSON that parses, and UTF-8 comes back unchanged") {
  const auto round_trip = [](const std::string& bytes) {
    const auto document = JsonDocument::parse(encode(bytes).text);
    REQUIRE(document.has_value());
    return std::string(document->root().string());
  };
  const auto valid = std::string(1, 0) + "\x1f\"\\\n\x7f é 世界 😀";
  CHECK(round_trip(valid) == valid);
  // Every ASCII byte at every place in a word, and escapes across the ends of the writer's buffer.
  for (std::size_t place = 0; place < 17; ++place) {
    for (int byte = 0; byte < 0x80; ++byte) {
      const auto once = std::string(place, 'a') + static_cast<char>(byte) + "!#[]é plain 😀";
      std::string often;
      while (often.size() < 9000) often += once;
      CHECK(round_trip(often) == often);
    }
  }
  CHECK(round_trip("a\xED\xA0\x80z") == "a\uFFFD\uFFFD\uFFFDz");

  std::minstd_rand random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string bytes(random() % 8, ' ');
    for (char& byte : bytes) byte = static_cast<char>(random() | (random() % 2 * 0x80));
    const auto cleaned = round_trip(bytes);
    CHECK(round_trip(cleaned) == cleaned);
  }
}

TEST_CASE("cutting never splits a character") {
  CHECK(text::head("a世界", 3) == "a");
  CHECK(text::head("a世界", 4) == "a世");
  CHECK(text::tail("a世界", 5) == "界");
  CHECK(text::summary("  one\ntwo", 80) == "one…");
}

TEST_CASE("a glob matches names, folders and alternatives") {
  const auto matches = [](std::string_view pattern, std::string_view path) {
    return Glob::parse(pattern)->matches(path);
  };
  CHECK(matches("*.c", "a/b/c.c"));
  CHECK_FALSE(matches("a/*.c", "a/b/c.c"));
  CHECK(matches("./a/**/*.{c,h{,pp}}", "a/c.hpp"));
  CHECK(matches("**/b/**/d", "a/b/x/b/y/d"));
  CHECK(matches("a/", "a/b/c"));
  CHECK(matches("file[0-9].?", "file7.c"));
  CHECK_FALSE(matches("a/**", "ab/c"));
  CHECK_FALSE(Glob::parse("{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}").has_value());
}
