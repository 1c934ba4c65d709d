#pragma once

#include <list>

#include "model/quirks.hpp"
#include "platform/http.hpp"
#include "protocol/json/value.hpp"

namespace subagentd {

/// A request as it is about to be put to one model: its history, whichever models wrote that, made fit for this one.
class Sending {
 public:
  /// A message that has something to say.
  struct Entry {
    const Message& message;
    Json kept;  ///< What this model's decoder kept of it. Null if another model wrote it, or it cannot be replayed.
    std::vector<std::string_view> call_ids;

    bool is_assistant() const { return message.role == protocol::Role::assistant; }
  };

  Sending(const ModelRequest& asked, const Model& to, Quirks quirks);

  const ModelRequest& request;
  const Model& model;

  bool has(Quirk quirk) const { return quirks_.has(quirk); }
  std::span<const Entry> history() const { return history_; }
  /// Empty for the model's default.
  std::string effort() const;

  HttpRequest post(std::string_view path, RawJson body) const;
  /// What to store with the reply, so that `kept` comes back in its entry.
  std::optional<protocol::ProviderData> envelope(const std::optional<RawJson>& kept) const;

 private:
  const Message& without_images(const Message& message);
  void find_kept();
  void choose_call_ids();

  Quirks quirks_;
  std::string source_;
  std::vector<Entry> history_;
  std::list<Message> rewritten_;
  std::vector<JsonDocument> documents_;
  std::optional<std::uint64_t> prefix_;  ///< A hash of the whole request, if reasoning is bound to what precedes it.
};

/// A hash of the system text and the tools: the prefix that siblings share.
std::uint64_t fixed_part_hash(const ModelRequest& request);

/// A request to a model's provider, with its key.
HttpRequest request_to(const Model& model, std::string_view path, const Environment& env);

}  // namespace subagentd
