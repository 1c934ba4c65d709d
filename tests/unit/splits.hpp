#pragma once

#include <random>
#include <string_view>
#include <vector>

/// `bytes` in pieces of random sizes, the same for the same seed.
inline std::vector<std::string_view> split_at_random(std::string_view bytes, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<std::string_view> pieces;
  while (!bytes.empty()) {
    pieces.push_back(bytes.substr(0, 1 + (random() % (1 + (seed % 20)))));
    bytes.remove_prefix(pieces.back().size());
  }
  return pieces;
}
