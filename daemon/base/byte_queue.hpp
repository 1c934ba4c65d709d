#pragma once

#include <list>
#include <string>
#include <string_view>

namespace subagentd {

/// Bytes that wait to be written. Short texts are joined, so that one write takes many. A long one is never copied.
class ByteQueue {
 public:
  void push(std::string bytes);
  /// The first of the bytes, of which there must be some. Valid until the queue changes.
  std::string_view front() const { return std::string_view(pieces_.front()).substr(dropped_); }
  /// At most as many as `front` has.
  void drop(std::size_t count);

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 private:
  std::list<std::string> pieces_;
  std::size_t dropped_ = 0;  ///< Of the first piece.
  std::size_t size_ = 0;
};

}  // namespace subagentd
