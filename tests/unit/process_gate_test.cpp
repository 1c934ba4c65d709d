#include <doctest/doctest.h>

#include "tools/jobs.hpp"
#include "tools/limited_process.hpp"

using namespace subagentd;

namespace {

Task<> take_a_place(tools::ProcessGate& gate, const tools::Jobs& tree, char name, std::string& order) {
  const auto permit = co_await gate.enter(tree, std::stop_token());
  order += name;
  co_await loop::yield();
}

Task<> crowd(std::string& order) {
  tools::ProcessGate gate(1);
  const tools::Jobs busy;
  const tools::Jobs late;
  TaskGroup all;
  for (int count = 0; count < 6; ++count) all.start(take_a_place(gate, busy, 'b', order));
  for (int count = 0; count < 2; ++count) all.start(take_a_place(gate, late, 'L', order));
  co_await all.join();
}

}  // namespace

TEST_CASE("a tree that comes late does not wait for all of a busy one's processes") {
  std::string order;
  loop::run(crowd(order));
  CHECK(order == "bbLbLbbb");
}
