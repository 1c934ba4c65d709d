#pragma once

#include "base/sync.hpp"
#include "model/expiring.hpp"
#include "model/model.hpp"

namespace subagentd {

/// A provider can read a prefix from its cache only once a response to it has begun, so siblings that start together
/// would each pay to write it. This lets one go ahead and holds the rest until then. Use it on the loop.
class ColdPrefixes {
 public:
  /// A request's part in this. Once it is destroyed, those that it held choose another to go ahead.
  class Pass {
   public:
    Pass() = default;
    Pass(ColdPrefixes& prefixes, std::string key, bool leads)
        : prefixes_(&prefixes), key_(std::move(key)), leads_(leads) {}
    Pass(Pass&& other) noexcept
        : prefixes_(other.prefixes_), key_(std::move(other.key_)), leads_(std::exchange(other.leads_, false)) {}
    Pass& operator=(Pass&&) = delete;
    ~Pass() { release(); }

    void response_has_begun();

   private:
    void release();

    ColdPrefixes* prefixes_ = nullptr;
    std::string key_;
    bool leads_ = false;
  };

  /// Returns at once where waiting would save nothing, and early if stopped.
  Task<Pass> enter(const ModelRequest& request, const Model& model, const loop::Callback& on_wait,
                   std::stop_token stop);

 private:
  Expiring<bool> warm_{std::chrono::seconds(270)};  ///< Caches last five minutes from their last use.
  std::map<std::string, Signal> being_written_;
};

}  // namespace subagentd
