#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace subagentd {

/// Text that is JSON already.
struct RawJson {
  std::string text;
};

/// Writes JSON straight into a string, with no tree in between. Any bytes are safe to write: what is not UTF-8
/// becomes U+FFFD. `value` and `member` take every type that codec.hpp knows.
class JsonWriter {
 public:
  void null() { raw("null"); }
  void boolean(bool value) { raw(value ? "true" : "false"); }
  void integer(std::int64_t value);
  void number(double value);
  void string(std::string_view value);
  void raw(std::string_view json);
  void key(std::string_view name);

  void object(auto&& write_members) {
    open('{');
    write_members();
    close('}');
  }
  void array(auto&& write_items) {
    open('[');
    write_items();
    close(']');
  }
  void object(std::string_view name, auto&& write_members) {
    key(name);
    object(write_members);
  }
  void array(std::string_view name, auto&& write_items) {
    key(name);
    array(write_items);
  }

  template <class T>
  void value(const T& value);
  /// Writes nothing for an empty optional.
  template <class T>
  void member(std::string_view name, const T& value);

  void reserve(std::size_t bytes) { text_.reserve(bytes); }
  std::string take() { return std::move(text_); }

 private:
  void separate();
  void open(char bracket);
  void close(char bracket);

  std::string text_;
  bool needs_comma_ = false;
};

/// One object, whose members `write_members(JsonWriter&)` writes.
RawJson json_object(auto&& write_members) {
  JsonWriter out;
  out.object([&] { write_members(out); });
  return {out.take()};
}

}  // namespace subagentd
