#pragma once

#include <memory>

#include "protocol/messages/event.hpp"

namespace subagentd::cli {

/// Shows a turn's progress on standard error.
class Display {
 public:
  Display() = default;
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  virtual ~Display() = default;

  virtual void show(const protocol::Event& event) = 0;
  /// Called a few times a second, and not while the user is being asked something.
  virtual void refresh() {}
  /// Takes what may be redrawn off the screen, so that something else can be written there.
  virtual void clear() {}
  virtual void finish() {}
};

/// A tree that is redrawn in place, for a terminal.
std::unique_ptr<Display> make_live_tree();
/// A line for each thing that happens, for a pipe or a log.
std::unique_ptr<Display> make_plain_lines();

}  // namespace subagentd::cli
