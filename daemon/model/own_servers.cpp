#include "model/own_servers.hpp"

#include <algorithm>
#include <csignal>

#include "base/ids.hpp"
#include "model/model_files.hpp"
#include "platform/files.hpp"
#include "platform/locations.hpp"
#include "platform/process.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using namespace std::chrono_literals;

constexpr auto loading_patience = 10min;
constexpr auto between_looks = 100ms;

/// The user's own LLAMA_ARG_ variables pass through, and no vendor's key does.
Command command_for(const Model& model, const Environment& env) {
  auto variables = env.variables();
  for (const auto& key : ModelSettings().key_variables()) variables.erase(key);
  variables.erase("LLAMA_API_KEY");
  const auto slots = model.provider.max_concurrent;
  // It logs errors alone, since its log stays in memory.
  return {{model_files::server_program(env), "--model", model_files::path_of(model.id, env), "--jinja", "--no-webui",
           "--log-verbosity", "1", "--parallel", std::to_string(slots), "--ctx-size",
           std::to_string(slots * model.context_window().value_or(0))},
          "/",
          Environment(std::move(variables))};
}

/// Blocks.
Result<void> check_installation(const Model& model, const Environment& env) {
  const auto ids = model_files::ids(env);
  if (std::ranges::count(ids, model.id) == 0) {
    const std::vector<std::string_view> known(ids.begin(), ids.end());
    return failure(ErrorCode::no_model, "There is no model \"{}\" in {}. {}", text::summary(model.id, 120),
                   model_files::folder(env),
                   ids.empty() ? "`subagentd setup --local` downloads one." : text::suggest(model.id, known));
  }
  if (!files::status(model_files::server_program(env)).executable)
    return failure(ErrorCode::no_model, "llama.cpp's server is not set up. Run `subagentd setup --local`.");
  return files::make_private_folder(locations::runtime_folder(env));
}

}  // namespace

class OwnServers::Server : public std::enable_shared_from_this<Server> {
 public:
  Server(HttpClient& http, const Environment& env)
      : http_(http), socket_(files::join(locations::runtime_folder(env), new_id("llm") + ".sock")) {}
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { end(); }

  Lease lease(std::chrono::seconds idle_limit) {
    ++users_;
    idle_.cancel();
    const auto release = [self = shared_from_this(), idle_limit](const std::string* /*socket*/) {
      if (--self->users_ == 0) self->idle_.start(idle_limit, [server = self.get()] { server->end(); });
    };
    return {&socket_, release};
  }

  Task<Result<void>> make_ready(const Model& model, Command command, std::stop_token stop) {
    const auto alone = co_await starting_.enter(stop);
    const auto deadline = loop::Clock::now() + loading_patience;
    for (bool is_our_start = false; !stop.stop_requested();) {
      if (!process_) {
        const auto started = co_await start(model, command);
        if (!started) co_return started;
        is_our_start = true;
      }
      if (co_await is_healthy(stop)) co_return Result<void>();
      const bool has_exited = co_await exits_soon(stop);
      if (!has_exited && loop::Clock::now() < deadline) continue;
      const auto exit = co_await process_->finish();
      end();
      if (!is_our_start) continue;
      co_return failure(ErrorCode::provider_unreachable, "llama.cpp {} {}. {}",
                        has_exited ? "could not serve" : "took over ten minutes to load", model.id,
                        exit.signal == SIGKILL && has_exited ? "It was killed, most likely for want of memory."
                                                             : text::trim(exit.errors));
    }
    co_return failure(ErrorCode::cancelled, "Cancelled.");
  }

 private:
  Task<Result<void>> start(const Model& model, Command command) {
    const auto check = [&] { return check_installation(model, command.env); };
    const auto installed = co_await loop::offload(check);
    if (!installed) co_return installed;
    command.arguments.insert(command.arguments.end(), {"--host", socket_});
    co_return Process::start(command, Process::Errors::apart).map([this](auto started) {
      process_ = std::move(started);
    });
  }

  Task<bool> is_healthy(std::stop_token stop) {
    const auto response = http_.send({.url = "http://localhost/health", .socket = socket_});
    const auto body = co_await response->read_all(1024, stop);
    co_return body && response->status() == 200;
  }

  Task<bool> exits_soon(std::stop_token stop) {
    NestedStop waiting(stop);
    loop::Timer timer;
    timer.start(between_looks, [&] { waiting.request(); });
    for (std::string output = "?"; !output.empty();) output = co_await process_->read(waiting.token());
    co_return !waiting.requested();
  }

  void end() {
    process_.reset();
    unlink(socket_.c_str());
  }

  HttpClient& http_;
  std::string socket_;
  std::unique_ptr<Process> process_;
  Gate starting_{1};
  std::size_t users_ = 0;
  loop::Timer idle_;
};

Task<Result<OwnServers::Lease>> OwnServers::serve(const Model& model, const Environment& env, std::stop_token stop) {
  auto command = command_for(model, env);
  const std::vector<std::string_view> words(command.arguments.begin(), command.arguments.end());
  auto& server = servers_[text::join(words)];
  if (!server) server = std::make_shared<Server>(http_, env);
  auto lease = server->lease(std::chrono::seconds(model.provider.keep_loaded_seconds));
  const auto ready = co_await server->make_ready(model, std::move(command), stop);
  co_return ready.map([&] { return lease; });
}

}  // namespace subagentd
