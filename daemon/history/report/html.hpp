#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace subagentd::history {

/// Safe between tags and in a quoted attribute. Control characters are spelt out.
std::string escaped(std::string_view text);

/// Markup. It is made only from literals, whose arguments are escaped unless they are numbers or markup themselves.
class Html {
 public:
  class Literal {
   public:
    consteval Literal(const char* markup) : markup_(markup) {}
    std::string_view markup() const { return markup_; }

   private:
    const char* markup_;
  };

  Html() = default;
  explicit Html(Literal format, const auto&... values) { add(format, values...); }

  /// As fmt::format.
  Html& add(Literal format, const auto&... values) {
    markup_ += fmt::format(fmt::runtime(format.markup()), safe(values)...);
    return *this;
  }

  /// With no placeholders, so braces are only braces.
  static Html verbatim(Literal literal) {
    Html html;
    html.markup_ = literal.markup();
    return html;
  }

  std::string take() && { return std::move(markup_); }

 private:
  template <class T>
  static auto safe(const T& value) {
    if constexpr (std::same_as<T, Html>) {
      return std::string_view(value.markup_);
    } else if constexpr (std::is_arithmetic_v<T>) {
      static_assert(!std::same_as<T, char>);
      return value;
    } else {
      return escaped(value);
    }
  }

  std::string markup_;
};

}  // namespace subagentd::history
