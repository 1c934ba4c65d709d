#include "base/byte_queue.hpp"

namespace subagentd {

void ByteQueue::push(std::string bytes) {
  constexpr std::size_t most_joined = 128 << 10;
  if (bytes.empty()) return;
  size_ += bytes.size();
  if (!pieces_.empty() && pieces_.back().size() + bytes.size() <= most_joined) {
    pieces_.back() += bytes;
  } else {
    pieces_.push_back(std::move(bytes));
  }
}

void ByteQueue::drop(std::size_t count) {
  size_ -= count;
  dropped_ += count;
  if (dropped_ < pieces_.front().size()) return;
  pieces_.pop_front();
  dropped_ = 0;
}

}  // namespace subagentd
