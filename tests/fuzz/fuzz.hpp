#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>
#include <string_view>
#include <vector>

/// Each target defines this. Besides not crashing, it says with `require` what must hold for any input.
void fuzz(FuzzedDataProvider& input);

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// `bytes` in pieces of `size`.
inline std::vector<std::string_view> pieces_of(std::string_view bytes, std::size_t size) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = 0; at < bytes.size(); at += size) pieces.push_back(bytes.substr(at, size));
  return pieces;
}

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  fuzz(input);
  return 0;
}
