#include "model/client.hpp"

#include <set>

#include "model/delivery.hpp"
#include "model/listing.hpp"
#include "model/own_servers.hpp"

namespace subagentd {
namespace {

/// A conversation that has reached this size may need compacting, so its window is worth a request to find out.
constexpr std::int64_t tokens_worth_a_window = 2048;

struct Outage {
  std::string cause;
  std::set<std::string, std::less<>> trees_told;
};

bool may_fail_over(const Setback& setback) {
  return setback.kind != Setback::Kind::final && setback.kind != Setback::Kind::rejected;
}

}  // namespace

struct ModelClient::State {
  explicit State(HttpClient& http) : traffic(http), own_servers(http) {}

  Task<Attempt> send(const ModelRequest& request, const Model& model, ReplyListener& listener, std::stop_token stop) {
    if (!model.provider.runs_here) co_return co_await deliver(traffic, request, model, listener, stop);
    const auto lease = co_await own_servers.serve(model, request.env, stop);
    if (!lease) {
      const bool is_cancelled = lease.error().code == ErrorCode::cancelled;
      co_return tl::unexpected(
          Setback{lease.error(), is_cancelled ? Setback::Kind::final : Setback::Kind::unavailable});
    }
    auto served = model;
    served.socket = **lease;
    co_return co_await deliver(traffic, request, served, listener, stop);
  }

  Traffic traffic;
  OwnServers own_servers;
  /// A model that was failed over from is passed by for a while, so that not every step waits out its retries.
  Expiring<Outage> outages{std::chrono::minutes(1)};
};

ModelClient::ModelClient(HttpClient& http) : state_(std::make_unique<State>(http)) {}
ModelClient::~ModelClient() = default;

Task<Result<ModelReply>> ModelClient::complete(ModelRequest request, ReplyListener& listener, std::stop_token stop) {
  for (std::size_t index = 0;; ++index) {
    const auto& model = request.models[index];
    const bool is_last = index + 1 == request.models.size();
    const auto key = fmt::format("{} {}", model.account(), model.id);
    const auto announce = [&](std::string_view cause) {
      listener.on_retry(
          fmt::format("Using {} in place of {}. {}", request.models[index + 1].name(), model.name(), cause));
    };
    if (auto* outage = state_->outages.find(key); outage != nullptr && !is_last) {
      if (outage->trees_told.emplace(request.tree_id).second) announce(outage->cause);
      continue;
    }

    auto reply = co_await state_->send(request, model, listener, stop);
    if (reply) {
      reply->model_index = index;
      if (reply->usage.input_tokens >= tokens_worth_a_window && model.listing && !model.context_window()) {
        co_await model.listing->refresh(model, request.env, Listing::usual_max_age, stop);
      }
      co_return std::move(*reply);
    }
    const auto& error = reply.error().error;
    if (is_last || !may_fail_over(reply.error())) co_return failure(error);
    state_->outages.put(key, {error.message, {std::string(request.tree_id)}});
    announce(error.message);
  }
}

}  // namespace subagentd
