#pragma once

#include <chrono>
#include <memory>
#include <span>

#include "base/conversation.hpp"
#include "config/providers.hpp"

namespace subagentd {

class Listing;

/// A model and how to reach it. It holds the key, so it is never stored or logged.
struct Model {
  ProviderSettings provider;
  std::string id;
  std::string key;
  ModelFacts set_facts;              ///< From the settings.
  std::shared_ptr<Listing> listing;  ///< What its provider has said of its models so far. May be null.
  std::string socket;                ///< Of the server that we run for it, while a request is under way.

  std::string name() const { return provider.name + '/' + id; }
  /// The same for all who share the provider's limits: its address and key.
  std::string account() const;

  /// From the settings, else the provider, else the built-in table.
  ModelFacts facts() const;
  /// In tokens, where it is known. It may become known with a reply.
  std::optional<std::int64_t> context_window() const { return facts().context_window; }
  /// Whether its replies will say what they cost.
  bool has_price() const { return reports_cost() || facts().price.has_value(); }
  bool reports_cost() const { return provider.vendor == "openrouter"; }
};

/// What a model is asked. The caller keeps it all alive until the reply has ended.
struct ModelRequest {
  std::span<const Model> models;  ///< The first, and those to fail over to.
  const Environment& env;         ///< For proxies and certificates.
  std::string_view system;
  std::span<const ToolSpec* const> tools;
  std::span<const Message> history;
  std::string_view effort;  ///< Empty for the model's default.
  std::chrono::seconds idle_limit;
  std::string_view tree_id;  ///< Trees share a provider fairly.
  bool is_root = false;      ///< A root's request goes first.
};

struct ModelReply {
  enum class End : std::uint8_t { finished, output_limit, filtered };

  std::string text;
  std::string reasoning;
  std::optional<protocol::ProviderData> provider_data;
  std::vector<protocol::ToolCall> calls;  ///< With the provider's ids only, which may be missing or repeated.
  protocol::Usage usage;
  std::int64_t cache_write_tokens = 0;  ///< Of the input tokens.
  End end = End::finished;
  std::size_t model_index = 0;  ///< Which of the request's models answered.
};

/// Follows a request from its queue to its end.
class ReplyListener {
 public:
  /// It has to wait; and then, with `sending`, that it waits no more. Not called if it never waits.
  virtual void on_wait(protocol::RequestState state) = 0;
  /// Asked just before each sending. An error ends the request with that error.
  virtual Result<void> may_send(const Model& model) = 0;
  virtual void on_text(std::string_view text) = 0;
  virtual void on_reasoning(std::string_view text) = 0;
  /// What came so far is void, and the request will be sent again, perhaps to the next model. The user is shown `why`.
  virtual void on_retry(std::string_view why) = 0;

 protected:
  ~ReplyListener() = default;
};

}  // namespace subagentd
