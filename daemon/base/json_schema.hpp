#pragma once

#include <memory>

#include "protocol/json/value.hpp"

namespace subagentd {

/// Checks JSON against a schema that a model or a script wrote. A keyword that it cannot enforce is refused, never
/// skipped. It is ours because valijson recurses without bound on a circular $ref and gives `pattern` to std::regex:
/// either lets one schema crash the daemon.
class JsonSchema {
 public:
  static constexpr std::size_t max_bytes = 64 << 10;

  static Result<JsonSchema> parse(std::string_view text);

  /// The error says where the value is wrong, in words for a model. Its work is bounded.
  Result<void> check(Json value, const std::string& name = "$") const;

  std::string text() const { return document_.root().dump(); }

 private:
  JsonDocument document_;
};

}  // namespace subagentd
