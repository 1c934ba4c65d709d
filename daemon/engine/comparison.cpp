#include "engine/comparison.hpp"

#include "protocol/text.hpp"
#include "workspace/encoding.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_side_bytes = 8 << 20;

std::string as_viewed(std::string_view bytes) {
  const auto decoded = decode_utf16(bytes);
  if (decoded) bytes = *decoded;
  if (is_binary(bytes)) return fmt::format("[A binary file of {} bytes]\n", bytes.size());
  if (bytes.starts_with(text::byte_order_mark)) bytes.remove_prefix(text::byte_order_mark.size());
  return as_shown(bytes);
}

}  // namespace

Result<protocol::Comparison> comparison_of(std::string path, std::string_view before, std::string_view after) {
  if (std::max(before.size(), after.size()) > max_side_bytes)
    return failure(ErrorCode::too_large, "{} is over {} MiB, so only its diff is shown.", path, max_side_bytes >> 20);
  return protocol::Comparison{std::move(path), as_viewed(before), as_viewed(after)};
}

}  // namespace subagentd
