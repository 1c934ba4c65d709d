#include "model/client.hpp"

#include <random>

#include "base/ids.hpp"
#include "base/log.hpp"
#include "model/attempt.hpp"
#include "model/limiter.hpp"
#include "model/prices.hpp"

namespace subagentd {
namespace {

using protocol::RequestState;
using std::chrono::milliseconds;

constexpr int max_retries = 2;
constexpr int max_throttlings = 20;
constexpr milliseconds first_backoff{500};
constexpr milliseconds longest_wait = std::chrono::minutes(1);

/// Jitter keeps siblings that failed together from coming back together.
milliseconds backoff(int retries) {
  static std::minstd_rand random(std::random_device{}());
  const auto full = first_backoff.count() << retries;
  return milliseconds(std::uniform_int_distribution(full * 3 / 4, full)(random));
}

}  // namespace

struct ModelClient::State {
  HttpClient& http;
  std::map<std::string, Limiter> limiters;
  Gate connections{HttpClient::max_connections() * 3 / 4};
};

ModelClient::ModelClient(HttpClient& http) : state_(std::make_unique<State>(http)) {}
ModelClient::~ModelClient() = default;

Task<Result<ModelReply>> ModelClient::complete(ModelRequest request, ReplyListener& listener, std::stop_token stop) {
  const auto& model = request.models[0];
  auto& limiter = state_->limiters[fmt::format("{} {}", model.provider.base_url, stable_hash(model.key))];
  limiter.set_ceiling(static_cast<std::size_t>(model.provider.max_concurrent));
  auto shown = RequestState::sending;
  const Limiter::OnWait show = [&](RequestState state) {
    if (std::exchange(shown, state) != state) listener.on_wait(state);
  };
  const std::string tree(request.is_root ? "" : request.tree_id);
  for (int retries = 0, throttlings = 0;;) {
    auto slot = co_await limiter.enter(tree, show, stop);
    if (!slot) co_return failure(slot.error());
    Gate::Permit connection;
    if (!request.is_root) connection = co_await state_->connections.enter(stop);
    if (stop.stop_requested()) co_return failure(ErrorCode::cancelled, "Cancelled.");
    if (auto allowed = listener.may_send(model); !allowed) co_return failure(allowed.error());
    show(RequestState::sending);
    auto reply = co_await attempt(state_->http, request, listener, stop);
    if (reply) {
      slot->succeeded();
      if (model.facts.price && reply->usage.tokens() > 0) reply->usage.cost_usd = cost_usd(*reply, *model.facts.price);
      co_return std::move(*reply);
    }
    const auto& [error, kind, retry_after, words] = reply.error();
    if (kind == Setback::Kind::throttled && slot->throttled(retry_after, error) && ++throttlings < max_throttlings)
      continue;
    slot = failure(error);
    connection.reset();
    if (error.code == ErrorCode::cancelled) co_return failure(error);
    // Not the message: a provider may quote the prompt, or the key in a form that we do not know.
    log::warning("A request to {} failed with error {}", model.name(), static_cast<int>(error.code));
    const auto wait = retry_after.value_or(backoff(retries));
    if (kind != Setback::Kind::passing || retries++ == max_retries || wait > longest_wait) co_return failure(error);
    listener.on_retry(
        fmt::format("{} Trying again in {:.1f} s.", error.message, std::chrono::duration<double>(wait).count()));
    co_await sleep_for(wait, stop);
  }
}

}  // namespace subagentd
