#pragma once

#include "model/model.hpp"

namespace subagentd {

/// For a request that no one watches.
class SilentListener final : public ReplyListener {
  void on_wait(protocol::RequestState /*state*/) override {}
  Result<void> may_send(const Model& /*model*/) override { return {}; }
  void on_text(std::string_view /*text*/) override {}
  void on_reasoning(std::string_view /*text*/) override {}
  void on_retry(std::string_view /*why*/) override {}
};

}  // namespace subagentd
