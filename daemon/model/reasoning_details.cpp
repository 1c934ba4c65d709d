#include "model/reasoning_details.hpp"

#include "protocol/json/codec.hpp"

namespace subagentd {
namespace {

std::string_view text_key_of(std::string_view type) {
  if (type == "reasoning.text") return "text";
  return type == "reasoning.summary" ? "summary" : "";
}

}  // namespace

void ReasoningDetails::add(Json piece) {
  const auto text_key = text_key_of(piece["type"].string());
  const auto identity = fmt::format("{} {}", piece["type"].string(), piece["index"].dump());
  if (text_key.empty() || details_.empty() || details_.back().identity != identity || details_.back().is_signed) {
    details_.push_back({identity, text_key});
  }
  auto& detail = details_.back();
  detail.is_signed = !piece["signature"].string().empty();
  for (const auto& [key, value] : piece.members()) {
    if (key == text_key) {
      detail.text += value.string();
    } else if (!value.is_null()) {
      detail.members[std::string(key)] = {value.dump()};
    }
  }
}

void ReasoningDetails::write_items(JsonWriter& out) const {
  for (const auto& detail : details_) {
    out.object([&] {
      for (const auto& [key, value] : detail.members) out.member(key, value);
      if (!detail.text_key.empty()) out.member(detail.text_key, detail.text);
    });
  }
}

}  // namespace subagentd
