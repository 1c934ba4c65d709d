#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "protocol/messages/options.hpp"

namespace subagentd {

/// The environment variables of one client. Immutable, cheap to copy, and never stored or logged: it holds keys.
class Environment {
 public:
  Environment() : Environment(protocol::Variables()) {}
  explicit Environment(protocol::Variables variables)
      : variables_(std::make_shared<const protocol::Variables>(std::move(variables))) {}

  /// Empty if it is unset.
  std::string_view operator[](std::string_view name) const {
    const auto found = variables_->find(name);
    return found == variables_->end() ? std::string_view() : std::string_view(found->second);
  }

  const protocol::Variables& variables() const { return *variables_; }

 private:
  std::shared_ptr<const protocol::Variables> variables_;
};

}  // namespace subagentd
