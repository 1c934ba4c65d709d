#pragma once

#include "permission/shell/argument.hpp"

namespace subagentd::permission::shell {

/// A command's arguments, split as getopt_long would by a list of the options that we know.
///
/// The list is separated by spaces: `-abc` for three letters, `--name` for a long option, `*` for every other option.
/// A suffix says that each takes a value: `=` attached or as the next word, `<` likewise and it is a file to read,
/// `?` only attached, `&` the next two words. An abbreviation is not in the list, so it is refused like any other
/// stranger.
struct Options {
  enum class Order : std::uint8_t { mixed, options_first };
  struct Given {
    std::string name;  ///< With its dashes.
    Argument value;
  };

  std::vector<Given> given;
  std::vector<Argument> files;
  std::vector<Argument> operands;

  /// Nothing if an argument is, or may turn out to be, an option that is not in the list.
  static std::optional<Options> parse(Arguments arguments, std::string_view list, Order order = Order::mixed);

  /// The value of the last option that is among `names`; null if there is none.
  const Argument* find(std::string_view names) const;
  bool has(std::string_view names) const { return find(names) != nullptr; }
};

}  // namespace subagentd::permission::shell
