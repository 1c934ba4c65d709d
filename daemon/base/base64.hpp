#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace subagentd {

inline std::string to_base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  auto out = text.begin();
  std::uint32_t bits = 0;
  int count = 0;
  for (const char byte : bytes) {
    bits = (bits << 8) | static_cast<unsigned char>(byte);
    for (count += 8; count >= 6; count -= 6) *out++ = digits[(bits >> (count - 6)) & 0x3F];
  }
  if (count > 0) *out = digits[(bits << (6 - count)) & 0x3F];
  return text;
}

}  // namespace subagentd
