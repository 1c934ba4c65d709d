#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace subagentd {

/// `prefix`, an underscore and 80 random bits. Call it on the loop.
std::string new_id(std::string_view prefix);

/// Milliseconds since 1970.
std::int64_t now_ms();

/// FNV-1a: the same in every process and version, unlike std::hash.
constexpr std::uint64_t stable_hash(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return hash;
}

}  // namespace subagentd
