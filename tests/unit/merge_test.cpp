#include "workspace/merge.hpp"

#include <doctest/doctest.h>

using namespace subagentd;

namespace {

using Version = std::optional<FileVersion>;

Version file(std::string content) { return FileVersion{std::move(content)}; }

std::string outcome(const Version& base, const Version& ours, const Version& theirs) {
  const auto merged = merge(base, ours, theirs);
  if (merged.conflict) return "conflict";
  return merged.result ? merged.result->content : "deleted";
}

}  // namespace

TEST_CASE("separate changes merge, whatever the encoding and line ends") {
  for (const char* middle : {"\n-\n", "\r\n\xD6\xD0\r\n", "\r-\r"}) {
    const auto around = [&](std::string first, const char* last) { return first.append(middle).append(last); };
    CHECK(outcome(file(around("a", "b")), file(around("A", "b")), file(around("a", "B"))) == around("A", "B"));
  }
}

TEST_CASE("a change on one side, or the same on both, is taken") {
  CHECK(outcome({}, {}, file("new")) == "new");
  CHECK(outcome({}, file("new"), file("new")) == "new");
  CHECK(outcome(file("a"), file("a"), {}) == "deleted");
  CHECK(outcome(file("a"), file(""), file("a")) == "");
}

TEST_CASE("changes that cannot both hold are a conflict") {
  CHECK(outcome(file("a\n"), file("b\n"), file("c\n")) == "conflict");
  CHECK(outcome(file(""), file("b\n"), file("c\n")) == "conflict");
  CHECK(outcome({}, file("b"), file("c")) == "conflict");
  CHECK(outcome(file("a"), {}, file("c")) == "conflict");
  CHECK(outcome(file("a"), FileVersion{"a", FileVersion::Kind::executable}, file("c")) == "conflict");
  const std::string binary("\n\0\n", 3);
  CHECK(outcome(file("a" + binary + "b"), file("A" + binary + "b"), file("a" + binary + "B")) == "conflict");
}
