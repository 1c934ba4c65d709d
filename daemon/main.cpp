// Wires the parts together: the command line is a client, and this hands it a connection to a server.

#include <thread>

#include "cli/cli.hpp"
#include "platform/keeper.hpp"
#include "platform/launcher.hpp"
#include "platform/locations.hpp"
#include "platform/socket.hpp"
#include "platform/this_process.hpp"
#include "server/server.hpp"

namespace subagentd {
namespace {

class Program final : public cli::Host {
 public:
  void use_socket(const std::string& path) override {
    auto variables = env_.variables();
    variables.insert_or_assign(std::string(locations::socket_variable), path);
    env_ = Environment(std::move(variables));
  }

  Result<int> connect(cli::Target target) override {
    auto connection = target == cli::Target::standalone ? start_standalone()
                      : target == cli::Target::daemon   ? launcher::connect_or_start(env_)
                                                        : connect_to(locations::socket(env_));
    if (!connection) return failure(connection.error());
    return connection->release();
  }

  Result<void> serve(const cli::ServeOptions& options) override {
    return serve_socket({env_, options.idle_exit, options.on_demand});
  }

  int stop_signals() override {
    if (!signals_) signals_ = this_process::catch_stop_signals();
    return signals_.get();
  }

  const protocol::Variables& variables() const override { return env_.variables(); }
  std::int64_t built_ms() const override { return this_process::built_ms(); }

 private:
  Result<Fd> start_standalone() {
    auto server = StandaloneServer::open(env_);
    if (!server) return failure(server.error());
    auto ends = connected_pair();
    if (!ends) return failure(ends.error());
    standalone_ = std::jthread(
        [server = std::move(*server), fd = std::move(ends->second)]() mutable { server->serve(std::move(fd)); });
    return std::move(ends->first);
  }

  Environment env_ = this_process::environment();
  Fd signals_;
  std::jthread standalone_;  ///< Joined at the end: it stops its turns once the client has closed its end.
};

}  // namespace
}  // namespace subagentd

int main(int count, char** arguments) {
  subagentd::this_process::prepare();
  if (count == 2 && arguments[1] == subagentd::keeper::argument) return subagentd::keeper::serve();
  subagentd::Program program;
  return subagentd::cli::run_command_line({arguments, static_cast<std::size_t>(count)}, program);
}
