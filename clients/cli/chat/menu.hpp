#pragma once

#include <functional>
#include <memory>

#include "cli/agent_tree.hpp"
#include "cli/keyboard.hpp"
#include "cli/live_area.hpp"
#include "cli/terminal.hpp"

/// Lists to choose from with the arrow keys.
namespace subagentd::cli::chat {

struct Choice {
  std::string label;
  std::string detail;
  std::string value;
  bool is_current = false;  ///< A picker opens on it.
};

/// The place in a list of `count` that a key leads to, if it is one that moves.
std::optional<std::size_t> moved(std::size_t selected, std::size_t count, const Key& key);

/// The part of a list that is round `selected`, in at most `rows` lines. Each is two columns wider than `line_at`'s.
Lines list_lines(std::size_t selected, std::size_t count, std::size_t rows,
                 const std::function<std::string(std::size_t)>& line_at);
Lines choice_lines(std::size_t selected, const std::vector<Choice>& choices, ScreenSize room);

/// Takes the place of the input, and gets its keys, until it closes.
class Menu {
 public:
  using Action = std::function<void(const std::string&)>;

  Menu() = default;
  Menu(const Menu&) = delete;
  Menu& operator=(const Menu&) = delete;
  virtual ~Menu() = default;

  /// Whether it stays open.
  virtual bool take(const Key& key) = 0;
  virtual Frame frame(ScreenSize room) const = 0;
};

/// Typing narrows the list, and Enter gives `picked` a choice's value.
std::unique_ptr<Menu> make_picker(std::string title, std::vector<Choice> choices, Menu::Action picked);

/// The subagents of `top`, live and foldable. Its keys give `run` a command about one of them, such as "/stop 3".
std::unique_ptr<Menu> make_tree_browser(const AgentTree::Node& top, Menu::Action run);

}  // namespace subagentd::cli::chat
