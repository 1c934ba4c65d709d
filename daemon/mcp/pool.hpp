#pragma once

#include <list>

#include "base/sync.hpp"

namespace subagentd {
class HttpClient;
}

/// The client of the Model Context Protocol. Use it all on the loop.
namespace subagentd::mcp {

class Server;
struct Launch;

/// The servers of all workspaces: one for each definition and workspace, however many agents use it.
/// Await `shut_down` before destroying it.
class Pool {
 public:
  explicit Pool(HttpClient& http) : http_(http) {}

  /// Starts nothing yet. The server is ended once no one has held it for its idle time.
  std::shared_ptr<Server> hold(Launch launch);
  /// Ends the servers that a workspace's own files define, as soon as no one holds them.
  void retire_those_of(std::string_view workspace);
  Task<> shut_down();

 private:
  struct Entry;
  Task<> keep(std::shared_ptr<Entry> entry);

  HttpClient& http_;
  std::list<std::shared_ptr<Entry>> entries_;
  Signal one_ended_;
};

}  // namespace subagentd::mcp
