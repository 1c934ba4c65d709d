#include "server/server.hpp"

#include <deque>

#include "base/ids.hpp"
#include "base/log.hpp"
#include "history/history.hpp"
#include "platform/files.hpp"
#include "platform/http_ahead.hpp"
#include "platform/launcher.hpp"
#include "platform/locations.hpp"
#include "platform/this_process.hpp"
#include "server/acp/methods.hpp"
#include "server/native.hpp"

namespace subagentd {
namespace {

using loop::Clock;

constexpr std::size_t max_clients = 512;
constexpr std::size_t max_remembered_envs = 1024;
/// How long clients have to take their last replies when the daemon stops.
constexpr std::chrono::seconds parting_time{2};
/// After this long with no event, what a burst of subagents took goes back to the system.
constexpr std::chrono::seconds quiet_time{1};

/// One client: its peer, and the methods of the dialect that it speaks.
class Connection {
 public:
  Connection(Daemon& daemon, Fd fd, const Environment& env)
      : client_{env},
        peer_(std::move(fd), [this](Request& request) { return handle(request); }),
        native_(daemon, peer_, client_),
        acp_(daemon.engine(), daemon.history(), peer_, client_) {}

  Task<> serve() {
    co_await peer_.serve();
    co_await acp_.finish();
  }

  Peer& peer() { return peer_; }

 private:
  Task<Result<RawJson>> handle(Request& request) {
    return client_.dialect == protocol::Dialect::acp ? acp_.handle(request) : native_.handle(request);
  }

  Client client_;
  Peer peer_;
  NativeMethods native_;
  acp::Methods acp_;
};

class Server final : public Daemon, public StandaloneServer {
 public:
  static Result<std::unique_ptr<Server>> open(const Environment& env) {
    const auto folder = files::make_private_folder(locations::data_folder(env))
                            .and_then([&] { return log::open(locations::log_file(env)); })
                            .and_then([&] { return files::resolve(locations::data_folder(env)); });
    if (!folder) return failure(folder.error());
    auto loading = load_libcurl_ahead();
    auto store = Store::open(*folder);
    if (!store) return failure(store.error());
    return std::make_unique<Server>(env, *folder, std::move(*store), std::move(loading));
  }

  Server(Environment env, const std::string& data_folder, std::unique_ptr<Store> store, std::jthread loading)
      : loading_(std::move(loading)),
        env_(std::move(env)),
        data_folder_(data_folder),
        store_(std::move(store)),
        engine_(*store_, data_folder) {}

  void serve(Fd connection) override { loop::run(serve_one(std::move(connection))); }

  Task<> serve_many(std::unique_ptr<Listener> listener, Fd signals, std::optional<std::chrono::seconds> idle_exit) {
    socket_ = locations::socket(env_);
    log::info("Version {} is listening on {}", protocol::version, *socket_);
    start();
    loop::Watch signal_watch(signals.get());
    signal_watch.when(loop::Ready::readable, [this] { request_stop(); });
    if (idle_exit) tasks_.start(stop_when_idle(*idle_exit));
    for (;;) {
      auto fd = co_await listener->accept(stop_.get_token());
      if (!fd) break;
      tasks_.start(serve_client(std::move(fd)));
    }
    listener.reset();
    co_await shut_down();
    log::info("Stopped");
  }

  Engine& engine() override { return engine_; }
  History& history() override { return history_; }
  void request_stop() override { stop_.request_stop(); }

  protocol::GetStatus::Reply status() const override {
    const auto pending = engine_.pending(nullptr);
    return {.version = std::string(protocol::version),
            .built_ms = built_ms_,
            .pid = getpid(),
            .uptime_ms = now_ms() - started_ms_,
            .clients = std::ssize(connections_),
            .running_turns = static_cast<std::int64_t>(engine_.running_turns()),
            .running_jobs = static_cast<std::int64_t>(engine_.running_jobs()),
            .pending = std::ssize(pending.approvals) + std::ssize(pending.questions),
            .socket = socket_,
            .data_folder = data_folder_,
            .log_file = locations::log_file(env_)};
  }

  void remember_env(const std::string& root_id, const Environment& env) override {
    if (envs_.size() == max_remembered_envs) envs_.pop_front();
    envs_.emplace_back(root_id, env);
  }

  const Environment* remembered_env(const std::string& root_id) const override {
    const auto found = std::ranges::find(envs_, root_id, &std::pair<std::string, Environment>::first);
    return found == envs_.end() ? nullptr : &found->second;
  }

 private:
  void start() {
    engine_.start();
    engine_.forest().commit_listeners().emplace_back(
        [this] { quiet_.start(quiet_time, this_process::release_free_memory); });
    tasks_.start(history_.keep_up(env_, stop_.get_token()));
  }

  Task<> serve_one(Fd fd) {
    start();
    tasks_.start(serve_then_stop(std::move(fd)));
    Signal never;
    co_await never.wait(stop_.get_token());
    co_await shut_down();
  }

  Task<> serve_then_stop(Fd fd) {
    co_await serve_client(std::move(fd));
    request_stop();
  }

  Task<> serve_client(Fd fd) {
    if (connections_.size() >= max_clients) {
      const auto refusal = failure(ErrorCode::overloaded, "The daemon has {} clients already.", max_clients);
      Socket(std::move(fd)).write(rpc::response(rpc::null_id, refusal) + '\n');
      co_return;
    }
    const auto connection = connections_.emplace(connections_.end(), *this, std::move(fd), env_);
    co_await connection->serve();
    connections_.erase(connection);
    last_busy_ = Clock::now();
  }

  Task<> stop_when_idle(Clock::duration limit) {
    while (!stop_.stop_requested()) {
      co_await sleep_for(limit / 4, stop_.get_token());
      if (!connections_.empty() || engine_.running_turns() + engine_.running_jobs() > 0) last_busy_ = Clock::now();
      if (Clock::now() - last_busy_ >= limit) request_stop();
    }
  }

  /// The turns end first, so that whoever waits for one is told how.
  Task<> shut_down() {
    co_await engine_.shut_down();
    for (auto& connection : connections_) connection.peer().stop_reading();
    loop::Timer deadline;
    deadline.start(parting_time, [this] {
      for (auto& connection : connections_) connection.peer().close();
    });
    co_await tasks_.join();
    co_await engine_.shut_down();  // For what the last requests logged.
  }

  std::jthread loading_;
  Environment env_;
  std::string data_folder_;
  std::optional<std::string> socket_;
  std::int64_t built_ms_ = this_process::built_ms();
  std::int64_t started_ms_ = now_ms();
  Clock::time_point last_busy_ = Clock::now();
  loop::Timer quiet_;
  std::unique_ptr<Store> store_;
  Engine engine_;
  History history_{engine_.forest(), *store_, DataFolder{data_folder_}};
  std::list<Connection> connections_;
  std::deque<std::pair<std::string, Environment>> envs_;
  std::stop_source stop_;
  TaskGroup tasks_;
};

}  // namespace

Result<void> serve_socket(const DaemonOptions& options) {
  auto signals = this_process::catch_stop_signals();
  const auto only_daemon = launcher::become_daemon(options.env);
  if (!only_daemon) return failure(only_daemon.error());
  const auto server = Server::open(options.env);
  if (!server) return failure(server.error());
  auto listener = Listener::open(locations::socket(options.env));
  if (!listener) return failure(listener.error());
  if (options.close_output_when_ready) this_process::close_output();
  loop::run((*server)->serve_many(std::move(*listener), std::move(signals), options.idle_exit));
  return {};
}

Result<std::unique_ptr<StandaloneServer>> StandaloneServer::open(const Environment& env) {
  auto server = Server::open(env);
  if (!server) return failure(server.error());
  return std::move(*server);
}

}  // namespace subagentd
