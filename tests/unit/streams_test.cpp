#include <doctest/doctest.h>

#include "base/sse.hpp"
#include "protocol/rpc/framing.hpp"
#include "splits.hpp"

using namespace subagentd;
using Strings = std::vector<std::string>;

namespace {

constexpr unsigned seeds = 200;

void check_frames(std::string_view bytes, const Strings& expected) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    rpc::FrameReader reader(16);
    Strings found;
    const auto drain = [&] {
      while (const auto frame = reader.next()) found.emplace_back(frame->value_or("fault"));
    };
    for (const auto piece : split_at_random(bytes, seed)) {
      reader.feed(piece);
      drain();
    }
    reader.finish();
    drain();
    REQUIRE_MESSAGE(found == expected, "seed ", seed);
  }
}

void check_events(std::string_view bytes, const Strings& expected) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SseReader reader;
    Strings found;
    const auto drain = [&] {
      while (const auto data = reader.next()) found.push_back(*data);
    };
    for (const auto piece : split_at_random(bytes, seed)) {
      reader.feed(piece);
      drain();
    }
    reader.finish();
    drain();
    REQUIRE_MESSAGE(found == expected, "seed ", seed);
  }
}

}  // namespace

TEST_CASE("lines are framed the same however they are split") {
  check_frames("\n\xEF\xBB\xBF\xEF\xBB\xBF{1}", {"{1}"});
  check_frames("\xEF\xBB\xBF \n{1}\r\n\n[2]\n{3}", {"{1}", "[2]", "{3}"});
}

TEST_CASE("an oversized line is one fault, and the next is read") {
  check_frames("{1}\n{this line is far over the limit}\n{exactly 16 long}\n{2}\n", {"{1}", "fault", "fault", "{2}"});
  check_frames("{just 16 bytes.}\r\n", {"{just 16 bytes.}"});
}

TEST_CASE("headers are framed the same however they are split") {
  check_frames("Content-Length: 3\r\n\r\n{\n}content-type: x\r\ncontent-length:2\r\n\r\n{}Content-Length: 0\n\n",
               {"{\n}", "{}", ""});
}

TEST_CASE("an oversized body is one fault, and the next is read") {
  check_frames("Content-Length: 20\r\n\r\n01234567890123456789Content-Length: 2\r\n\r\n{}", {"fault", "{}"});
}

TEST_CASE("server-sent events follow the standard however they are split") {
  check_events(
      "\xEF\xBB\xBF"
      "data: one\n\n: comment\n\nevent: x\r\ndata:two\r\ndata:  lines\r\n\r\ndata\r\rdata: last",
      {"one", "two\n lines", "", "last"});
}
