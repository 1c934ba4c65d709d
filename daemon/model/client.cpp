#include "model/client.hpp"

#include <random>

#include "base/ids.hpp"
#include "base/log.hpp"
#include "model/attempt.hpp"

namespace subagentd {
namespace {

using std::chrono::milliseconds;

constexpr int max_retries = 2;
constexpr milliseconds first_backoff{500};
constexpr milliseconds longest_wait = std::chrono::minutes(1);

/// Jitter keeps siblings that failed together from coming back together.
milliseconds backoff(int retries) {
  static std::minstd_rand random(std::random_device{}());
  const auto full = first_backoff.count() << retries;
  return milliseconds(std::uniform_int_distribution(full * 3 / 4, full)(random));
}

}  // namespace

Task<Result<ModelReply>> ModelClient::complete(ModelRequest request, ReplyListener& listener, std::stop_token stop) {
  for (int retries = 0;; ++retries) {
    auto permit = co_await gate_of(request.models[0]).enter(stop);
    if (!permit) co_return failure(ErrorCode::cancelled, "Cancelled.");
    if (auto allowed = listener.may_send(request.models[0]); !allowed) co_return failure(allowed.error());
    auto reply = co_await attempt(http_, request, listener, stop);
    if (reply) co_return std::move(*reply);
    permit.reset();

    const auto& [error, passing, retry_after] = reply.error();
    if (error.code == ErrorCode::cancelled) co_return failure(error);
    // Not the message: a provider may quote the prompt, or the key in a form that we do not know.
    log::warning("A request to {} failed with error {}", request.models[0].name(), static_cast<int>(error.code));
    const auto wait = retry_after.value_or(backoff(retries));
    if (!passing || retries == max_retries || wait > longest_wait) co_return failure(error);
    listener.on_retry(
        fmt::format("{} Trying again in {:.1f} s.", error.message, std::chrono::duration<double>(wait).count()));
    co_await sleep_for(wait, stop);
  }
}

Gate& ModelClient::gate_of(const Model& model) {
  const auto width = static_cast<std::size_t>(model.provider.max_concurrent);
  auto& gate =
      gates_.try_emplace(fmt::format("{} {}", model.provider.base_url, stable_hash(model.key)), width).first->second;
  gate.resize(width);
  return gate;
}

}  // namespace subagentd
