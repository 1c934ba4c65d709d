#pragma once

#include <chrono>
#include <span>

#include "base/conversation.hpp"
#include "config/settings.hpp"

namespace subagentd {

/// A model and how to reach it. It holds the key, so it is never stored or logged.
struct Model {
  ProviderSettings provider;
  std::string id;
  std::string key;

  std::string name() const { return provider.name + '/' + id; }
};

/// What a model is asked. The caller keeps it all alive until the reply has ended.
struct ModelRequest {
  const Model& model;
  std::string_view system;
  std::span<const ToolSpec* const> tools;
  std::span<const Message> history;
  std::chrono::seconds idle_limit;
};

struct ModelReply {
  enum class End : std::uint8_t { finished, output_limit, filtered };

  std::string text;
  std::string reasoning;
  std::vector<protocol::ToolCall> calls;  ///< With the provider's ids only, which may be missing or repeated.
  protocol::Usage usage;
  End end = End::finished;
};

/// Hears a reply as it arrives.
class ReplyListener {
 public:
  virtual void on_text(std::string_view text) = 0;
  virtual void on_reasoning(std::string_view text) = 0;
  /// What came so far is void, and the request will be sent again.
  virtual void on_retry(std::string_view why) = 0;

 protected:
  ~ReplyListener() = default;
};

}  // namespace subagentd
