#pragma once

#include <map>
#include <string>

#include "base/loop.hpp"

namespace subagentd {

/// What is worth remembering for a while. Each entry is forgotten `lifetime` after it was last put.
template <class T>
class Expiring {
 public:
  explicit Expiring(loop::Clock::duration lifetime) : lifetime_(lifetime) {}

  /// Null if there is none. Valid until the next `put`.
  T* find(const std::string& key) {
    const auto found = entries_.find(key);
    return found == entries_.end() || found->second.expiry < loop::Clock::now() ? nullptr : &found->second.value;
  }

  void put(const std::string& key, T value) {
    const auto now = loop::Clock::now();
    if (entries_.size() >= sweep_at_) {
      std::erase_if(entries_, [&](const auto& entry) { return entry.second.expiry < now; });
      sweep_at_ = (entries_.size() + 1) * 2;
    }
    entries_.insert_or_assign(key, Entry{std::move(value), now + lifetime_});
  }

 private:
  struct Entry {
    T value;
    loop::Clock::time_point expiry;
  };

  loop::Clock::duration lifetime_;
  std::map<std::string, Entry> entries_;
  std::size_t sweep_at_ = 0;
};

}  // namespace subagentd
