#include "base/ids.hpp"

#include <chrono>
#include <random>

namespace subagentd {

std::string new_id(std::string_view prefix) {
  constexpr std::string_view alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
  constexpr int length = 16;
  static std::mt19937_64 random = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  std::string id(prefix);
  id += '_';
  for (int count = 0; count < length; ++count) id += alphabet[random() % alphabet.size()];
  return id;
}

std::int64_t now_ms() {
  using std::chrono::milliseconds;
  return std::chrono::floor<milliseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

}  // namespace subagentd
