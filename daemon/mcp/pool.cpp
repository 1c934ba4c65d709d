#include "mcp/pool.hpp"

#include "mcp/server.hpp"

namespace subagentd::mcp {

struct Pool::Entry {
  Entry(Launch launch, HttpClient& http) : server(std::move(launch), http) {}

  void retire() {
    is_retired = true;
    end_if_unheld();
  }

  void end_if_unheld() {
    if (holders > 0 || server.end_.stop_requested()) return;
    idle.start(is_retired ? std::chrono::seconds() : server.definition().times.idle,
               [this] { server.end_.request_stop(); });
  }

  Server server;
  std::size_t holders = 0;
  bool is_retired = false;
  loop::Timer idle;
};

std::shared_ptr<Server> Pool::hold(Launch launch) {
  std::shared_ptr<Entry> found;
  for (const auto& entry : entries_) {
    const auto& known = entry->server.launch_;
    if (entry->server.end_.stop_requested()) continue;
    if (known.identity == launch.identity) {
      found = entry;
    } else if (known.workspace == launch.workspace && known.definition.name == launch.definition.name &&
               known.definition.origin == launch.definition.origin) {
      entry->retire();  // Its definition has changed.
    }
  }
  if (found) {
    found->server.launch_ = std::move(launch);  // A restart has the latest client's environment.
  } else {
    found = entries_.emplace_back(std::make_shared<Entry>(std::move(launch), http_));
    loop::spawn(keep(found));
  }
  ++found->holders;
  found->is_retired = false;
  found->idle.cancel();
  return {&found->server, [found](Server* /*server*/) {
            --found->holders;
            found->end_if_unheld();
          }};
}

void Pool::retire_those_of(std::string_view workspace) {
  for (const auto& entry : entries_) {
    const auto& launch = entry->server.launch_;
    if (launch.workspace == workspace && launch.definition.author == McpDefinition::Author::project) entry->retire();
  }
}

Task<> Pool::shut_down() {
  // A request that is under way may add one meanwhile.
  while (!entries_.empty()) {
    for (const auto& entry : entries_) entry->server.end_.request_stop();
    co_await one_ended_.wait();
  }
}

Task<> Pool::keep(std::shared_ptr<Entry> entry) {
  co_await entry->server.live();
  entries_.remove(entry);
  one_ended_.notify_all();
}

}  // namespace subagentd::mcp
