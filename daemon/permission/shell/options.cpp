#include "permission/shell/options.hpp"

#include "protocol/text.hpp"

namespace subagentd::permission::shell {
namespace {

enum class Takes : char { nothing, value = '=', file = '<', attached_value = '?', two_words = '&' };

std::optional<Takes> look_up(std::string_view name, std::string_view list) {
  const bool is_long = name.starts_with("--");
  while (!list.empty()) {
    auto entry = text::take_until(list, ' ');
    if (entry == "*") return is_long ? Takes::attached_value : Takes::nothing;
    if (entry.empty() || entry.starts_with("--") != is_long) continue;
    const auto takes = contains("=<?&", entry.substr(entry.size() - 1)) ? Takes{entry.back()} : Takes::nothing;
    if (takes != Takes::nothing) entry.remove_suffix(1);
    if (is_long ? entry == name : contains(entry.substr(1), name.substr(1))) return takes;
  }
  return std::nullopt;
}

class Parser {
 public:
  Parser(Arguments arguments, std::string_view list) : rest_(arguments), list_(list) {}

  std::optional<Options> parse(Options::Order order) {
    while (!rest_.empty()) {
      if (order == Options::Order::options_first && !rest_.front().may_be_option()) break;
      const Argument& next = take();
      if (next.is("--")) break;
      if (!next.may_be_option()) {
        options_.operands.push_back(next);
      } else if (!next.known() || !(next.text.starts_with("--") ? long_option(next.text) : letters(next.text))) {
        return std::nullopt;
      }
    }
    options_.operands.insert(options_.operands.end(), rest_.begin(), rest_.end());
    return std::move(options_);
  }

 private:
  const Argument& take() {
    const Argument& next = rest_.front();
    rest_ = rest_.subspan(1);
    return next;
  }

  bool long_option(std::string_view word) {
    const auto equals = word.find('=');
    const std::string name(word.substr(0, equals));
    const auto takes = look_up(name, list_);
    if (!takes) return false;
    if (equals == std::string_view::npos) return add(name, *takes, std::nullopt);
    return takes != Takes::nothing && add(name, *takes, word.substr(equals + 1));
  }

  bool letters(std::string_view word) {
    for (std::size_t at = 1; at < word.size(); ++at) {
      const std::string name{'-', word[at]};
      const auto takes = look_up(name, list_);
      if (!takes) return false;
      if (takes != Takes::nothing && at + 1 < word.size()) return add(name, *takes, word.substr(at + 1));
      if (!add(name, *takes, std::nullopt)) return false;
    }
    return true;
  }

  bool add(const std::string& name, Takes takes, std::optional<std::string_view> attached) {
    Argument value{std::string(attached.value_or(""))};
    const bool takes_next = !attached && (takes == Takes::value || takes == Takes::file);
    for (int words = takes == Takes::two_words ? 2 : static_cast<int>(takes_next); words > 0; --words) {
      if (rest_.empty() || !rest_.front().single()) return false;
      value = take();
    }
    if (takes == Takes::file) options_.files.push_back(value);
    options_.given.push_back({name, std::move(value)});
    return true;
  }

  Arguments rest_;
  std::string_view list_;
  Options options_;
};

}  // namespace

std::optional<Options> Options::parse(Arguments arguments, std::string_view list, Order order) {
  return Parser(arguments, list).parse(order);
}

const Argument* Options::find(std::string_view names) const {
  for (auto option = given.rbegin(); option != given.rend(); ++option) {
    if (among(option->name, names)) return &option->value;
  }
  return nullptr;
}

}  // namespace subagentd::permission::shell
