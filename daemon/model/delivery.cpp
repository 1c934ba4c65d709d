#include "model/delivery.hpp"

#include <random>

#include "base/log.hpp"
#include "model/dialect.hpp"

namespace subagentd {
namespace {

using protocol::RequestState;
using std::chrono::milliseconds;
using Kind = Setback::Kind;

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

class Delivery {
 public:
  Delivery(Traffic& traffic, const ModelRequest& request, const Model& model, ReplyListener& listener,
           std::stop_token stop)
      : traffic_(traffic),
        request_(request),
        model_(model),
        listener_(listener),
        stop_(std::move(stop)),
        limiter_(traffic.limiters[model.account()]),
        model_key_(fmt::format("{} {}", model.account(), model.id)),
        tree_key_(fmt::format("{} {}", model_key_, request.tree_id)) {
    limiter_.set_ceiling(static_cast<std::size_t>(model.provider.max_concurrent));
  }

  Task<Attempt> run() {
    for (int retries = 0, throttlings = 0;;) {
      auto reply = co_await send_in_turn();
      if (reply && has_amended_) remember_quirks();
      if (reply || reply.error().kind == Kind::final) co_return reply;

      const auto& setback = reply.error();
      if (setback.kind == Kind::throttled && ++throttlings < max_throttlings) {
        if (has_begun_)
          listener_.on_retry(fmt::format("{} broke off for its rate limit. Trying again.", model_.name()));
        continue;
      }
      // Not the message: a provider may quote the prompt, or the key in a form that we do not know.
      log::warning("A request to {} failed with error {}", model_.name(), static_cast<int>(setback.error.code));
      if (amend(setback)) continue;
      const auto wait = setback.retry_after.value_or(backoff(retries));
      if (setback.kind != Kind::passing || retries++ == max_retries || wait > longest_wait) co_return reply;
      listener_.on_retry(fmt::format("{} Trying again in {:.1f} s.", setback.error.message,
                                     std::chrono::duration<double>(wait).count()));
      co_await sleep_for(wait, stop_);
    }
  }

 private:
  Task<Attempt> send_in_turn() {
    const Limiter::OnWait on_wait = [this](RequestState state) { show(state); };
    const loop::Callback on_held = [this] { show(RequestState::queued); };
    auto pass = co_await traffic_.cold_prefixes.enter(request_, model_, on_held, stop_);
    const std::string tree(request_.is_root ? "" : request_.tree_id);
    auto slot = co_await limiter_.enter(tree, on_wait, stop_);
    if (!slot) co_return turned_away(slot.error());
    std::optional<Result<Limiter::Slot>> connection;
    if (!request_.is_root) connection = co_await traffic_.connections.enter(tree, on_wait, stop_);
    if (connection && !*connection) co_return turned_away(connection->error());
    if (auto allowed = listener_.may_send(model_); !allowed) co_return tl::unexpected(Setback{allowed.error()});

    show(RequestState::sending);
    recall_quirks();
    has_begun_ = false;
    const Sending sending(request_, model_, known_quirks(model_) | quirks_);
    const loop::Callback on_begun = [&] {
      has_begun_ = true;
      pass.response_has_begun();
    };
    auto reply = co_await attempt(traffic_.http, sending, listener_, on_begun, stop_);
    if (reply) {
      slot->succeeded();
    } else if (auto& setback = reply.error(); setback.kind == Kind::throttled) {
      if (!slot->throttled(setback.retry_after, setback.error)) setback.kind = Kind::unavailable;
    }
    co_return reply;
  }

  Attempt turned_away(const Error& error) {
    if (error.code == ErrorCode::cancelled) return tl::unexpected(Setback{error});
    show(RequestState::sending);  // Perhaps to the next model, which starts with nothing shown.
    return tl::unexpected(Setback{error, Kind::unavailable});
  }

  void show(RequestState state) {
    if (std::exchange(shown_, state) != state) listener_.on_wait(state);
  }

  /// Takes on the first quirk that the refusal points to and that changes the request. So it ends, and a word that is
  /// there by chance costs nothing.
  bool amend(const Setback& setback) {
    // Some servers answer 404 or 500 to what they cannot do.
    if (setback.kind != Kind::rejected && !mentions(setback.words, "support|missing data|not persisted")) return false;
    const auto body_with = [&](Quirks quirks) {
      return dialect_of(model_.provider.api).encode(Sending(request_, model_, known_quirks(model_) | quirks)).body;
    };
    for (const auto& [quirk, phrases, loss] : remedies()) {
      if (quirks_.has(quirk) || !mentions(setback.words, phrases)) continue;
      if (body_with(quirks_.with(quirk)) == body_with(quirks_)) continue;
      quirks_ = quirks_.with(quirk);
      has_amended_ = true;
      if (!loss.empty() || has_begun_) {
        listener_.on_retry(
            fmt::format("{} Trying again{}{}.", setback.error.message, loss.empty() ? "" : " without ", loss));
      }
      return true;
    }
    return false;
  }

  void recall_quirks() {
    for (const auto* key : {&model_key_, &tree_key_}) {
      if (const auto* learnt = traffic_.learnt_quirks.find(*key)) quirks_ = quirks_ | *learnt;
    }
  }

  /// One bad image or effort says nothing of other trees' requests, and stale reasoning nothing of the next request.
  void remember_quirks() {
    const auto of_tree = quirks_.with(Quirk::stale_reasoning, false);
    traffic_.learnt_quirks.put(tree_key_, of_tree);
    traffic_.learnt_quirks.put(
        model_key_,
        of_tree.with(Quirk::no_images, false).with(Quirk::no_effort, false).with(Quirk::no_thinking, false));
  }

  Traffic& traffic_;
  const ModelRequest& request_;
  const Model& model_;
  ReplyListener& listener_;
  std::stop_token stop_;
  Limiter& limiter_;
  std::string model_key_;
  std::string tree_key_;
  Quirks quirks_;  ///< Those learnt, by this request or an earlier one.
  RequestState shown_ = RequestState::sending;
  bool has_begun_ = false;
  bool has_amended_ = false;
};

}  // namespace

Task<Attempt> deliver(Traffic& traffic, const ModelRequest& request, const Model& model, ReplyListener& listener,
                      std::stop_token stop) {
  Delivery delivery(traffic, request, model, listener, std::move(stop));
  co_return co_await delivery.run();
}

}  // namespace subagentd
