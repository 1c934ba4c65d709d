#pragma once

#include <map>

#include "protocol/json/value.hpp"
#include "protocol/json/writer.hpp"

namespace subagentd {

/// OpenRouter's `reasoning_details`. Text comes in pieces, and must go back whole, with the signature that ends it.
class ReasoningDetails {
 public:
  void add(Json piece);
  void write_items(JsonWriter& out) const;
  bool empty() const { return details_.empty(); }

 private:
  struct Detail {
    std::string identity;
    std::string_view text_key;  ///< Empty if it comes whole.
    std::string text;
    std::map<std::string, RawJson> members;
    bool is_signed = false;
  };
  std::vector<Detail> details_;
};

}  // namespace subagentd
