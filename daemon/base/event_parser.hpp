#pragma once

#include "protocol/json/value.hpp"

namespace subagentd {

/// Parses the events of one stream. Servers cut text at any point, even between the two \u escapes of one emoji, and
/// each half alone is not JSON. This holds the first half back for the second. Other broken characters become U+FFFD.
class EventParser {
 public:
  Result<JsonDocument> parse(std::string_view data);

 private:
  std::string mend(std::string_view data);

  std::string first_half_;
};

}  // namespace subagentd
